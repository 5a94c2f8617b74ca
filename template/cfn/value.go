// Package cfn builds CloudFormation templates as data and writes them as JSON.
//
// A value is a string, bool, number, Map, json.RawMessage, slice or pointer to one of them. Intrinsic functions are
// Maps, as they are in a parsed template. Nil values, nil pointers and nil slices are left out of a written Map.
package cfn

import "strings"

// Map is a JSON object. Its keys are written in sorted order.
type Map = map[string]any

// Pseudo parameters, for Ref.
const (
	AccountID = "AWS::AccountId"
	Partition = "AWS::Partition"
	Region    = "AWS::Region"
	StackID   = "AWS::StackId"
	StackName = "AWS::StackName"
	URLSuffix = "AWS::URLSuffix"
)

// Ref is the value of a resource, a parameter or a pseudo parameter.
func Ref(name string) Map { return Map{"Ref": name} }

// Base64 encodes text when the stack is deployed.
func Base64(text any) Map { return Map{"Fn::Base64": text} }

// Field splits text at each separator and picks one piece, counted from 0.
func Field(text any, separator string, index int) Map {
	return Map{"Fn::Select": []any{index, Map{"Fn::Split": []any{separator, text}}}}
}

// Concat joins strings and intrinsic functions, and gives a plain string where it can. It replaces Fn::Sub,
// which would read ${…} in users' text.
func Concat(parts ...any) any {
	var text concatenation
	for _, part := range parts {
		text.add(part)
	}
	return text.value()
}

// Join is Concat with a separator between the parts.
func Join(separator string, parts []any) any {
	var text concatenation
	for i, part := range parts {
		if i > 0 {
			text.add(separator)
		}
		text.add(part)
	}
	return text.value()
}

// Optional turns a zero value into nil, so that its property is left out.
func Optional[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// List converts a slice, so that intrinsic functions can be appended to it.
func List[T any](items []T) []any {
	var list []any
	for _, item := range items {
		list = append(list, item)
	}
	return list
}

// concatenation merges neighbouring literals and flattens what Concat made earlier.
type concatenation struct {
	parts []any
	// literals are those since the last function.
	literals []string
}

func (c *concatenation) add(part any) {
	if text, ok := part.(string); ok {
		c.literals = append(c.literals, text)
	} else if inner, ok := concatenated(part); ok {
		for _, each := range inner {
			c.add(each)
		}
	} else if part != nil {
		c.flush()
		c.parts = append(c.parts, part)
	}
}

func (c *concatenation) flush() {
	if text := strings.Join(c.literals, ""); text != "" {
		c.parts = append(c.parts, text)
	}
	c.literals = c.literals[:0]
}

func (c *concatenation) value() any {
	c.flush()
	switch len(c.parts) {
	case 0:
		return ""
	case 1:
		return c.parts[0]
	}
	return Map{"Fn::Join": []any{"", c.parts}}
}

// concatenated returns the parts of a value that Concat made.
func concatenated(value any) ([]any, bool) {
	function, _ := value.(Map)
	arguments, _ := function["Fn::Join"].([]any)
	if len(arguments) != 2 || arguments[0] != "" {
		return nil, false
	}
	parts, ok := arguments[1].([]any)
	return parts, ok
}

// isIntrinsic reports whether a Map is a call of an intrinsic function.
func isIntrinsic(value Map) bool {
	if len(value) != 1 {
		return false
	}
	for key := range value {
		if strings.HasPrefix(key, "Fn::") {
			return true
		}
	}
	_, isRef := value["Ref"].(string)
	return isRef
}
