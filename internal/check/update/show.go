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
	before, after := redacted(d.key, d.field, d.old), redacted(d.key, d.field, d.new)
	return Change{Path: d.path(), Old: show(before), New: show(after), Before: before, After: after, Queue: d.queue.name}
}

// show writes a value on one short line.
func show(node *document.Node) string {
	if node == nil {
		return absent
	}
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

// redacted returns a copy without secret values. Args is redacted in sections that only another release knows, too.
func redacted(key string, field *config.Field, node *document.Node) *document.Node {
	if node == nil {
		return nil
	}
	if field == nil && key == "Args" || field != nil && field.Hidden {
		return document.NewString(redact.Mask)
	}
	safe := &document.Node{Kind: node.Kind, Text: node.Text}
	for _, item := range node.Items {
		safe.Items = append(safe.Items, redacted(key, field, item))
	}
	for _, entry := range node.Fields {
		entry.Value = redacted(entry.Key, field.Child(entry.Key), entry.Value)
		safe.Fields = append(safe.Fields, entry)
	}
	return safe
}
