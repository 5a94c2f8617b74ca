//go:build official

package config

import (
	"reflect"

	"clusterform/internal/document"
)

// Required lets the tests read the required tag.
func (f *Field) Required() bool { return f.required }

// Takes reports whether a field that is no section accepts a value, whatever the fields beside it hold.
func (f *Field) Takes(value *document.Node) bool {
	d := &decoder{schema: SchemaOf(f.release), config: value}
	d.field(f, value, "", reflect.New(f.goType()).Elem())
	return len(d.problems) == 0
}

func (f *Field) goType() reflect.Type {
	if f.parent == nil {
		return reflect.TypeFor[Cluster]()
	}
	section := f.parent.goType()
	for section.Kind() != reflect.Struct {
		section = section.Elem()
	}
	return section.FieldByIndex(f.index).Type
}
