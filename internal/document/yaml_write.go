package document

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML returns the document in block style, written so that YAML 1.1 and 1.2 read the same keys, types and digits.
func (n *Node) YAML() ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(toYAML(n)); err != nil {
		return nil, fmt.Errorf("write YAML: %w", err)
	}
	if err := encoder.Close(); err != nil {
		return nil, fmt.Errorf("write YAML: %w", err)
	}
	return out.Bytes(), nil
}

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
