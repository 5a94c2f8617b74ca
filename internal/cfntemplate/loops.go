package cfntemplate

import (
	"strings"
	"unicode"

	"clusterform/internal/document"
)

const loopPrefix = "Fn::ForEach::"

// expandLoops replaces each Fn::ForEach among a map's fields by the fields that it makes. They are not complete if a
// loop's collection is unknown, or if Fn::Transform adds more.
func (e *Evaluator) expandLoops(fields []document.Field) (expanded []document.Field, complete bool) {
	complete = true
	for _, field := range fields {
		if !strings.HasPrefix(field.Key, loopPrefix) {
			expanded, complete = append(expanded, field), complete && field.Key != "Fn::Transform"
			continue
		}
		args := field.Value.Items
		if len(args) != 3 || args[2].Kind != document.Map {
			e.fail(field.Position, "Fn::ForEach takes an identifier, a list and a map")
			continue
		}
		collection := e.Value(args[1])
		complete = complete && len(collection.Elements()) > 0
		for _, item := range collection.Elements() {
			if e.budget < 0 {
				break
			}
			made, all := e.expandLoops(e.bind(args[2], args[0].Text, item.Text).Fields)
			expanded, complete = append(expanded, made...), complete && all
		}
	}
	return expanded, complete
}

// bind returns a copy of a loop's body with a value in place of its identifier.
func (e *Evaluator) bind(body *document.Node, identifier, value string) *document.Node {
	alphanumeric := strings.Join(strings.FieldsFunc(value, func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) }), "")
	replacer := strings.NewReplacer("${"+identifier+"}", value, "&{"+identifier+"}", alphanumeric)
	fill := func(text string) string {
		if !e.spend(nodeBytes + len(text) + strings.Count(text, "{"+identifier+"}")*len(value)) {
			return text
		}
		return replacer.Replace(text)
	}
	body = body.Clone()
	Walk(body, func(node *document.Node) {
		switch function, argument := asCall(node); {
		case !e.spend(nodeBytes):
		case function == "Ref" && argument.Text == identifier:
			*node = *textAt(value, node.Position)
		case function == "Fn::Sub":
			for _, text := range oneOrMore(argument) {
				text.Text = fill(text.Text)
			}
		}
		for i, field := range node.Fields {
			node.Fields[i].Key = fill(field.Key)
		}
	})
	return body
}
