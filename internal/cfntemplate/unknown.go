package cfntemplate

import (
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"

	"clusterform/internal/config/redact"
	"clusterform/internal/document"
)

// A token stands for an unknown value inside a string. It is a number to JSON and text to YAML 1.1, so a config
// parses whether or not the value is in quotes. The same expression has the same token in every template.
var token = regexp.MustCompile(`7e1[0-9]{18}`)

// Unknown is a value that only a deployment knows.
type Unknown struct {
	// Expression is how the template asks for it, as in Vpc.Outputs.SubnetId.
	Expression string
	// Examples are values that it can have, if the template shows any.
	Examples []*document.Node
}

// Unknowns holds the unknown values that an evaluation has met, by their tokens.
type Unknowns map[string]Unknown

// In reports whether a text holds an unknown value.
func (u Unknowns) In(text string) bool {
	return slices.ContainsFunc(token.FindAllString(text, -1), func(match string) bool { return u[match].Expression != "" })
}

// Fill replaces each unknown value in a text.
func (u Unknowns) Fill(text string, with func(Unknown) string) string {
	return token.ReplaceAllStringFunc(text, func(match string) string {
		if unknown, found := u[match]; found {
			return with(unknown)
		}
		return match
	})
}

// Show writes each unknown value in a text as ${Expression}.
func (u Unknowns) Show(text string) string {
	return u.Fill(text, func(unknown Unknown) string { return "${" + unknown.Expression + "}" })
}

// Start reports whether a text starts with an unknown value.
func (u Unknowns) Start(text string) bool {
	match := token.FindString(text)
	return u.In(match) && strings.HasPrefix(text, match)
}

func (e *Evaluator) unknown(at document.Position, expression string, examples ...*document.Node) *document.Node {
	e.spend(len(expression))
	text := fmt.Sprintf("7e1%018d", checksum([]byte(expression))%1e18)
	e.Unknowns[text] = Unknown{Expression: expression, Examples: examples}
	return textAt(text, at)
}

func checksum(data []byte) uint64 {
	hash := fnv.New64a()
	hash.Write(data)
	return hash.Sum64()
}

func (e *Evaluator) isUnknown(node *document.Node) bool { return e.Unknowns.In(node.Text) }

// unknownCall is the result of a function whose arguments are not all known, or that asks AWS.
func (e *Evaluator) unknownCall(c call) *document.Node { return e.unknown(c.at, e.expression(c)) }

// oneOf is the result of a function that picks among known values by an unknown key. They are part of its expression,
// so that a change to one of them is seen as a change.
func (e *Evaluator) oneOf(c call, values []*document.Node) *document.Node {
	if !slices.ContainsFunc(values, func(value *document.Node) bool { return !value.Equal(values[0]) }) {
		return values[0]
	}
	known := slices.DeleteFunc(slices.Clone(values), func(value *document.Node) bool { return e.Unknowns.In(string(value.CompactJSON())) })
	return e.unknown(c.at, e.expression(c)+" of "+e.spell(values...), known...)
}

func (e *Evaluator) expression(c call) string {
	return strings.TrimPrefix(c.function, "Fn::") + "(" + e.spell(c.args...) + ")"
}

func (e *Evaluator) spell(values ...*document.Node) string {
	words := make([]string, len(values))
	for i, value := range values {
		switch unknown, whole := e.Unknowns[value.Text]; {
		case whole:
			words[i] = unknown.Expression
		case isScalar(value):
			words[i] = "'" + e.Unknowns.Show(value.Text) + "'"
		case len(redact.In(value)) > 0:
			// An expression is printed, and must still differ when the Args do.
			words[i] = fmt.Sprintf("a section with Args, checksum %08x", checksum(value.CompactJSON())%(1<<32))
		default:
			words[i] = e.Unknowns.Show(string(value.CompactJSON()))
		}
		if !e.spend(len(words[i])) {
			break
		}
	}
	return strings.Join(words, ", ")
}

func isScalar(node *document.Node) bool {
	return node.Kind != document.List && node.Kind != document.Map
}
