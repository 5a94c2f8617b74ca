package config

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"clusterform/internal/document"
)

// Restore returns a copy of a config with the types that its fields declare, for one whose scalars CloudFormation has
// turned into text. Text fields, free-form maps, unknown keys and values that do not fit stay as they are, so it
// serves a config of any release.
func Restore(config *document.Node) *document.Node {
	restored := config.Clone()
	anySchema().restore(restored)
	return restored
}

func (f *Field) restore(node *document.Node) {
	if f == nil || node == nil {
		return
	}
	*node = *f.Typed(node)
	for _, item := range node.Items {
		f.restore(item)
	}
	for _, entry := range node.Fields {
		f.Child(entry.Key).restore(entry.Value)
	}
}

// Typed returns a scalar as the number or flag that the field declares, or the node itself if it cannot be one.
func (f *Field) Typed(node *document.Node) *document.Node {
	kind, text := node.Kind, node.Text
	switch {
	case (f.Kind == KindInteger || f.Kind == KindNumber) && kind == document.String:
		if number, ok := numberText(text); ok {
			kind, text = document.Number, number
		}
	case f.Kind == KindFlag && (kind == document.String || kind == document.Number):
		if flag, ok := flagText(text); ok {
			kind, text = document.Bool, flag
		}
	case f.Kind == KindTextOrFlag && kind == document.String:
		if lower := strings.ToLower(text); lower == "true" || lower == "false" {
			kind, text = document.Bool, lower
		}
	}
	if kind == node.Kind {
		return node
	}
	return &document.Node{Kind: kind, Text: text, Position: node.Position}
}

// numberText spells a decimal number for JSON, with the digits it was given where JSON allows them.
func numberText(text string) (string, bool) {
	text = strings.TrimSpace(text)
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) || strings.ContainsAny(text, "xX") {
		return "", false
	}
	if json.Valid([]byte(text)) {
		return text, true
	}
	return strconv.FormatFloat(value, 'f', -1, 64), true
}

// flagText knows the spellings that ParallelCluster takes for a flag.
func flagText(text string) (string, bool) {
	switch text {
	case "true", "True", "TRUE", "t", "T", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON", "1":
		return "true", true
	case "false", "False", "FALSE", "f", "F", "no", "No", "NO", "n", "N", "off", "Off", "OFF", "0":
		return "false", true
	default:
		return "", false
	}
}
