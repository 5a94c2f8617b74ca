package cfntemplate

import (
	"regexp"
	"slices"
	"strings"

	"clusterform/internal/document"
)

var (
	variable         = regexp.MustCompile(`\$\{([^}]*)\}`)
	dynamicReference = regexp.MustCompile(`\{\{(resolve:[^}]*)\}\}`)
)

// composer builds a string, and remembers where in the template each byte comes from.
type composer struct {
	e       *Evaluator
	text    strings.Builder
	origins []document.Position
}

func (c *composer) write(text string, origins []document.Position) {
	if c.e.spend(len(text)) {
		c.text.WriteString(text)
		c.origins = append(c.origins, origins...)
	}
}

// writeAt adds text that stands for what the template has at one place.
func (c *composer) writeAt(text string, at document.Position) {
	c.write(text, slices.Repeat([]document.Position{at}, len(text)))
}

func (c *composer) writeScalar(node *document.Node) { c.write(node.Text, c.e.originsOf(node)) }

func (c *composer) writeJSON(node *document.Node) {
	switch node.Kind {
	case document.List:
		c.writeAt("[", node.Position)
		for i, item := range node.Items {
			c.writeAt(strings.Repeat(",", min(i, 1)), item.Position)
			c.writeJSON(item)
		}
		c.writeAt("]", node.Position)
	case document.Map:
		c.writeAt("{", node.Position)
		for i, field := range node.Fields {
			c.writeAt(strings.Repeat(",", min(i, 1))+string(document.NewString(field.Key).CompactJSON())+":", field.Position)
			c.writeJSON(field.Value)
		}
		c.writeAt("}", node.Position)
	default:
		c.writeAt(string(node.CompactJSON()), node.Position)
	}
}

func (c *composer) result(at document.Position) *document.Node {
	node := textAt(c.text.String(), at)
	c.e.origins[node] = c.origins
	return node
}

func textAt(text string, at document.Position) *document.Node {
	return &document.Node{Kind: document.String, Text: text, Position: at}
}

func (e *Evaluator) originsOf(scalar *document.Node) []document.Position {
	if origins, composed := e.origins[scalar]; composed {
		return origins
	}
	return e.template.source.trace(scalar)
}

// replace rewrites each match of a pattern in a string. with gets the match's first group and its place.
func (e *Evaluator) replace(node *document.Node, pattern *regexp.Regexp, with func(string, document.Position) string) *document.Node {
	c, origins, done := composer{e: e}, e.originsOf(node), 0
	for _, match := range pattern.FindAllStringSubmatchIndex(node.Text, -1) {
		if e.budget < 0 {
			break
		}
		c.write(node.Text[done:match[0]], origins[done:match[0]])
		c.writeAt(with(node.Text[match[2]:match[3]], origins[match[0]]), origins[match[0]])
		done = match[1]
	}
	c.write(node.Text[done:], origins[done:])
	return c.result(node.Position)
}

// HideDynamicReferences makes each {{resolve:...}} in an evaluated value unknown.
func (e *Evaluator) HideDynamicReferences(value *document.Node) *document.Node {
	if dynamicReference.MatchString(value.Text) {
		return e.replace(value, dynamicReference, func(reference string, at document.Position) string {
			return e.unknown(at, e.Unknowns.Show(reference)).Text
		})
	}
	for i, item := range value.Items {
		value.Items[i] = e.HideDynamicReferences(item)
	}
	for i, field := range value.Fields {
		value.Fields[i].Value = e.HideDynamicReferences(field.Value)
	}
	return value
}

// Locator returns the function that turns a place inside an evaluated string into its place in the template.
func (e *Evaluator) Locator(text *document.Node) func(document.Position) document.Position {
	inner, origins := newSource(text.Text), e.originsOf(text)
	var byCharacter []document.Position
	for offset := range text.Text {
		byCharacter = append(byCharacter, origins[offset])
	}
	return func(at document.Position) document.Position {
		if at.Line == 0 || len(byCharacter) == 0 {
			return text.Position
		}
		return byCharacter[min(inner.index(at), len(byCharacter)-1)]
	}
}
