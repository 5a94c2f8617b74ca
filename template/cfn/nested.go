package cfn

import "strings"

// Nested is the template of a nested stack, with the values that cross between it and its parent.
type Nested struct {
	*Template
	// Stack is the resource in the parent. The caller sets its TemplateURL once the template is rendered.
	Stack     *Resource
	arguments Map
}

// Nest declares a nested stack and returns its empty template.
func (t *Template) Nest(id, description string) *Nested {
	arguments := Map{}
	stack := t.Add(id, "AWS::CloudFormation::Stack", Map{"Parameters": arguments})
	return &Nested{Template: New(description), Stack: stack, arguments: arguments}
}

// Import makes a value of the parent usable in the nested stack: each reference in it becomes a parameter.
// Pseudo parameters stay, and so mean the nested stack's.
func (n *Nested) Import(value any) any {
	switch value := value.(type) {
	case []any:
		return n.ImportList(value)
	case Map:
		return n.ImportMap(value)
	default:
		return value
	}
}

// ImportList is Import for a list.
func (n *Nested) ImportList(values []any) (imported []any) {
	for _, value := range values {
		imported = append(imported, n.Import(value))
	}
	return imported
}

// ImportMap is Import for a Map.
func (n *Nested) ImportMap(value Map) Map {
	if name := referenced(value); name != "" {
		name = "Parent" + alphanumeric(name)
		n.parameters[name], n.arguments[name] = Map{"Type": "String"}, value
		return Ref(name)
	}
	imported := make(Map, len(value))
	for key, item := range value {
		imported[key] = n.Import(item)
	}
	return imported
}

// Export makes a value of the nested stack usable in the parent.
func (n *Nested) Export(name string, value any) Map {
	n.Output(name, "", value)
	return n.Stack.Attr("Outputs." + name)
}

// referenced names the resource, attribute or parameter that a Map refers to, or returns "".
func referenced(value Map) string {
	if name, ok := value["Ref"].(string); ok && !strings.HasPrefix(name, "AWS::") {
		return name
	}
	if target, ok := value["Fn::GetAtt"].([]any); ok {
		return target[0].(string) + target[1].(string)
	}
	return ""
}
