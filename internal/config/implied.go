package config

import (
	"reflect"
	"strings"

	"clusterform/internal/document"
)

// Implied returns the config as the nodes read it: with every default, and null for what has none. It shows the
// struct's values, so it includes what Resolved filled in and any Tags that the caller appended.
func (c *Cluster) Implied() *document.Node {
	return SchemaOf(c.Release).impliedSection(reflect.ValueOf(c).Elem())
}

func (f *Field) impliedSection(value reflect.Value) *document.Node {
	whole := value.Addr().Interface()
	source := whole.(interface{ Source() *document.Node }).Source()
	variant, _ := whole.(interface{ leavesOut(key string) bool })
	section := &document.Node{Kind: document.Map, Fields: make([]document.Field, 0, len(f.Fields))}
	for _, field := range f.Fields {
		if variant == nil || !variant.leavesOut(field.Key) {
			node := field.impliedField(value.FieldByIndex(field.index), source)
			section.Fields = append(section.Fields, document.Field{Key: field.Key, Value: node})
		}
	}
	return section
}

// impliedField returns a field's value. Its section is as the user wrote it, or nil.
func (f *Field) impliedField(value reflect.Value, section *document.Node) *document.Node {
	given := section.Get(f.Key)
	switch {
	case f.List && (!value.IsNil() || f.Default != nil):
		list := document.NewList()
		for i := range value.Len() {
			list.Items = append(list.Items, f.impliedValue(value.Index(i)))
		}
		return list
	case f.Kind == KindTextOrFlag && given != nil:
		return given
	case value.Kind() == reflect.Struct:
		if given != nil || f.implied {
			return f.impliedValue(value)
		}
	case f.List:
	case given != nil || f.required || !value.IsZero():
		return f.impliedValue(value)
	case f.Kind != KindText && (f.Default != nil || f.implied && section == nil):
		return f.impliedValue(value) // a default of false or 0
	}
	return document.NewNull()
}

func (f *Field) impliedValue(value reflect.Value) *document.Node {
	if f.Kind == KindFreeForm {
		return value.Interface().(*document.Node)
	}
	switch value = reflect.Indirect(value); f.Kind {
	case KindSection:
		return f.impliedSection(value)
	case KindInteger:
		return document.NewInt(int(value.Int()))
	case KindFlag:
		return document.NewBool(value.Bool())
	case KindNumber:
		return document.NewFloat(value.Float())
	default:
		return document.NewString(value.String())
	}
}

// The sections below have variants, and the AMI tells them apart by which keys are there at all.

func (a *Action) leavesOut(key string) bool { return (key == "Sequence") != a.Given("Sequence") }

func (q *Queue) leavesOut(key string) bool { return key == "AllocationStrategy" && !q.flexible() }

func (r *ComputeResource) leavesOut(key string) bool {
	return key == "Instances" && !r.Flexible() || key == "InstanceType" && r.Flexible()
}

// A file cache's settings reach the nodes only through dna.json.
func (s *SharedStorage) leavesOut(key string) bool {
	storageType, isSettings := strings.CutSuffix(key, "Settings")
	return isSettings && (storageType != s.StorageType || storageType == FileCache)
}
