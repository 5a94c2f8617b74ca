package config

import (
	"strconv"

	"clusterform/internal/document"
	"clusterform/internal/release"
)

// JSONSchemaOf returns a release's declarations as a JSON Schema (draft 7), for completion in editors. It describes each
// field with its own type: it has neither the rules that span fields nor DecodeFor's tolerance of quoted numbers and flags.
func JSONSchemaOf(r *release.Release) *document.Node {
	root := document.NewMap()
	root.Set("$schema", document.NewString("http://json-schema.org/draft-07/schema#"))
	root.Set("title", document.NewString("AWS ParallelCluster "+r.Version+" cluster configuration for Slurm"))
	root.Fields = append(root.Fields, SchemaOf(r).valueSchema().Fields...)
	return root
}

func (f *Field) fieldSchema() *document.Node {
	node := f.valueSchema()
	switch {
	case f.List:
		node = document.NewMap(
			document.Field{Key: "type", Value: document.NewString("array")},
			document.Field{Key: "items", Value: node},
		)
		f.setBounds(node, "minItems", "maxItems")
	case f.Kind == KindText:
		f.setBounds(node, "minLength", "maxLength")
	default:
		f.setBounds(node, "minimum", "maximum")
	}
	if f.Default != nil {
		node.Set("default", f.Default.Clone())
	}
	return node
}

func (f *Field) valueSchema() *document.Node {
	node := document.NewMap(document.Field{Key: "type", Value: f.Kind.jsonType()})
	if len(f.oneOf) > 0 {
		allowed := document.NewList()
		for _, value := range f.oneOf {
			allowed.Items = append(allowed.Items, f.Typed(document.NewString(value)))
		}
		node.Set("enum", allowed)
	}
	if format, ok := formats[f.format]; ok {
		node.Set("description", document.NewString("Must be "+format.wanted+"."))
		node.Set("pattern", document.NewString(format.pattern))
	}
	if f.Kind != KindSection {
		return node
	}
	properties, required := document.NewMap(), document.NewList()
	for _, field := range f.Fields {
		properties.Set(field.Key, field.fieldSchema())
		if field.required {
			required.Items = append(required.Items, document.NewString(field.Key))
		}
	}
	node.Set("additionalProperties", document.NewBool(false))
	if len(required.Items) > 0 {
		node.Set("required", required)
	}
	node.Set("properties", properties)
	return node
}

func (f *Field) setBounds(node *document.Node, lower, upper string) {
	set := func(keyword string, bound *int64) {
		if bound != nil {
			node.Set(keyword, &document.Node{Kind: document.Number, Text: strconv.FormatInt(*bound, 10)})
		}
	}
	set(lower, f.min)
	set(upper, f.max)
}

func (k Kind) jsonType() *document.Node {
	if k == KindTextOrFlag {
		return document.NewList(KindText.jsonType(), KindFlag.jsonType())
	}
	return document.NewString([...]string{
		KindText: "string", KindInteger: "integer", KindNumber: "number", KindFlag: "boolean",
		KindFreeForm: "object", KindSection: "object",
	}[k])
}
