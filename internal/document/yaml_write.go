package document

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// longestSimpleKey is the longest key that the encoder writes without a "?".
const longestSimpleKey = 128

// YAML returns the document in block style, written so that YAML 1.1 and 1.2 read the same keys, types and digits.
func (n *Node) YAML() ([]byte, error) {
	var w yamlWriter
	// A buffer that doubles would hold up to three times the text. YAML is seldom longer than JSON.
	w.Grow(n.JSONSize())
	if w.value(n, ""); w.err != nil {
		return nil, fmt.Errorf("write YAML: %w", w.err)
	}
	return w.Bytes(), nil
}

// yamlWriter writes what needs no escape itself, as the encoder would, and hands the encoder the rest. Given a whole
// document, the encoder keeps some 300 bytes for each value, which would be most of the function's heap.
// Its methods start where the output stands, put the indent before each later line, and end the last one.
type yamlWriter struct {
	bytes.Buffer
	err error
}

func (w *yamlWriter) value(n *Node, indent string) {
	switch {
	case hasEntries(n):
		w.entries(n, indent)
	case n == nil || n.Kind != String && n.Kind != Number:
		// A flag, null, and an empty list or map are spelled as in JSON.
		w.write(string(n.CompactJSON()), "\n")
	case n.Kind == Number:
		w.write(yamlNumber(n.Text), "\n")
	case plainSafe(n.Text):
		w.write(n.Text, "\n")
	case !strings.ContainsFunc(n.Text, mayNeedEscape):
		w.write(`"`, n.Text, `"`, "\n")
	default:
		w.encode(n, indent)
	}
}

func (w *yamlWriter) entries(n *Node, indent string) {
	inner, margin := indent+"  ", ""
	for _, item := range n.Items {
		w.write(margin, "- ")
		w.value(item, inner)
		margin = indent
	}
	for _, field := range n.Fields {
		w.write(margin)
		margin = indent
		switch {
		case len(field.Key) > longestSimpleKey || !plainSafe(field.Key):
			w.encode(NewMap(field), indent)
		case hasEntries(field.Value):
			w.write(field.Key, ":\n", inner)
			w.entries(field.Value, inner)
		default:
			w.write(field.Key, ": ")
			w.value(field.Value, inner)
		}
	}
}

// encode can indent line by line, since no scalar is written over several.
func (w *yamlWriter) encode(n *Node, indent string) {
	piece, err := yaml.Dump(toYAML(n), yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
	w.err = cmp.Or(w.err, err)
	w.write(strings.ReplaceAll(strings.TrimSuffix(string(piece), "\n"), "\n", "\n"+indent), "\n")
}

func (w *yamlWriter) write(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

func mayNeedEscape(char rune) bool { return char < ' ' || char > '~' || char == '"' || char == '\\' }

func hasEntries(n *Node) bool { return n != nil && len(n.Items)+len(n.Fields) > 0 }

func toYAML(n *Node) *yaml.Node {
	if n == nil {
		n = NewNull()
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: n.Text}
	switch n.Kind {
	case Null:
		node.Value = "null"
	case Bool:
	case Number:
		node.Value = yamlNumber(n.Text)
	case String:
		if !plainSafe(n.Text) {
			node.Style = yaml.DoubleQuotedStyle
		}
	case List:
		node.Kind = yaml.SequenceNode
		for _, item := range n.Items {
			node.Content = append(node.Content, toYAML(item))
		}
	case Map:
		node.Kind = yaml.MappingNode
		for _, field := range n.Fields {
			node.Content = append(node.Content, toYAML(NewString(field.Key)), toYAML(field.Value))
		}
	}
	return node
}

// yamlNumber gives an exponent form the dot and the sign without which YAML 1.1 reads it as a string.
func yamlNumber(text string) string {
	e := strings.IndexAny(text, "eE")
	if e < 0 {
		return text
	}
	mantissa, exponent := text[:e], text[e+1:]
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	if !strings.ContainsAny(exponent, "+-") {
		exponent = "+" + exponent
	}
	return mantissa + text[e:e+1] + exponent
}

// plainSafe reports whether text is a simple name or path that every YAML reader takes as a string without quotes.
func plainSafe(text string) bool {
	for i, char := range text {
		letter := char >= 'a' && char <= 'z' || char >= 'A' && char <= 'Z' || char == '/'
		if !letter && (i == 0 || !strings.ContainsRune("0123456789-._", char)) {
			return false
		}
	}
	reserved := []string{"", "y", "n", "yes", "no", "on", "off", "true", "false", "null"}
	return len(text) > len("false") || !slices.Contains(reserved, strings.ToLower(text))
}
