package update

import (
	"fmt"
	"slices"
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
	if cut := fmt.Sprintf("%.*s", longestValue, text); cut != text {
		return cut + "..."
	}
	return text
}

// redacted returns a value without its secrets. It shares what has none, which may be large.
func redacted(key string, field *config.Field, node *document.Node) *document.Node {
	switch {
	case node == nil:
		return nil
	case isSecret(key, field):
		return document.NewString(redact.Mask)
	case !holdsSecret(field, node):
		return node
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

// isSecret takes Args for one in a section that only another release knows, too.
func isSecret(key string, field *config.Field) bool {
	return field == nil && key == "Args" || field != nil && field.Hidden
}

func holdsSecret(field *config.Field, node *document.Node) bool {
	return slices.ContainsFunc(node.Items, func(item *document.Node) bool { return holdsSecret(field, item) }) ||
		slices.ContainsFunc(node.Fields, func(entry document.Field) bool {
			inner := field.Child(entry.Key)
			return isSecret(entry.Key, inner) || holdsSecret(inner, entry.Value)
		})
}
