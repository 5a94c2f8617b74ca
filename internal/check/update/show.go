package update

import (
	"strconv"
	"strings"
	"unicode"

	"clusterform/internal/config"
	"clusterform/internal/config/redact"
	"clusterform/internal/document"
)

const (
	absent = "(none)"
	// longestValue lets a reply of 4 KB hold several changes.
	longestValue = 120
)

func (d difference) change() Change {
	return Change{Path: d.path(), Old: show(d.key, d.field, d.old), New: show(d.key, d.field, d.new)}
}

// show writes a value on one short line.
func show(key string, field *config.Field, node *document.Node) string {
	if node == nil {
		return absent
	}
	node = masked(key, field, node)
	text := node.Text
	switch {
	case !isScalar(node):
		text = string(node.CompactJSON())
	case text == "" || strings.ContainsFunc(text, unicode.IsControl):
		text = strconv.Quote(text)
	}
	if runes := []rune(text); len(runes) > longestValue {
		return string(runes[:longestValue]) + "..."
	}
	return text
}

// masked returns a copy without hidden values. Args is hidden in sections that only another release knows, too.
func masked(key string, field *config.Field, node *document.Node) *document.Node {
	if field == nil && key == "Args" || field != nil && field.Hidden {
		return document.NewString(redact.Mask)
	}
	safe := &document.Node{Kind: node.Kind, Text: node.Text}
	for _, item := range node.Items {
		safe.Items = append(safe.Items, masked(key, field, item))
	}
	for _, entry := range node.Fields {
		entry.Value = masked(entry.Key, field.Child(entry.Key), entry.Value)
		safe.Fields = append(safe.Fields, entry)
	}
	return safe
}
