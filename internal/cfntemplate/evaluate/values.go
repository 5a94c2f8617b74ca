package evaluate

import (
	"bytes"
	"encoding/json"
	"fmt"

	"clusterform/internal/cfntemplate"
	"clusterform/internal/document"
)

// Decode reads a template, or any JSON or YAML, into target, with numbers as json.Number.
func Decode(text []byte, target any) error {
	if !json.Valid(text) {
		template, err := cfntemplate.Parse(text)
		if err != nil {
			return err
		}
		text = template.Root.CompactJSON()
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(target)
}

// plain returns a node as Decode would.
func plain(node *document.Node) any {
	switch {
	case node == nil || node.Kind == document.Null:
		return nil
	case node.Kind == document.Bool:
		return node.Text == "true"
	case node.Kind == document.Number:
		return json.Number(node.Text)
	case node.Kind == document.List:
		items := make([]any, len(node.Items))
		for i, item := range node.Items {
			items[i] = plain(item)
		}
		return items
	case node.Kind == document.Map:
		fields := make(map[string]any, len(node.Fields))
		for _, field := range node.Fields {
			fields[field.Key] = plain(field.Value)
		}
		return fields
	default:
		return node.Text
	}
}

// Text returns a scalar as CloudFormation reads it, and "" for nil.
func Text(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// List returns the items of a value that may be a list, one item, or absent.
func List(value any) []any {
	if items, ok := value.([]any); ok || value == nil {
		return items
	}
	return []any{value}
}
