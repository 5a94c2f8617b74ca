package config

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"clusterform/internal/release"
)

// A mistake in a tag would otherwise switch its check off without a word.
func TestTagsAreWellFormed(t *testing.T) {
	unused := maps.Clone(formats)
	var check func(section *Field)
	check = func(section *Field) {
		for _, field := range section.Fields {
			if _, known := formats[field.format]; !known && field.format != "" {
				t.Errorf("%s: no format %q", field.Key, field.format)
			}
			delete(unused, field.format)
			if field.Rule == "" || field.By != "" && !field.Child(field.By).required {
				t.Errorf("%s: rule %q, by %q", field.Key, field.Rule, field.By)
			}
			if field.Default != nil && !field.List && field.fault(field.Default) != "" {
				t.Errorf("%s: the default %s", field.Key, field.fault(field.Default))
			}
			check(field)
		}
	}
	for _, r := range release.All() {
		check(SchemaOf(r))
	}
	for name := range unused {
		t.Errorf("no field has the format %q", name)
	}
}

func TestOverridesNameAField(t *testing.T) {
	for _, override := range overrides {
		field := anySchema()
		for key := range strings.SplitSeq(override.path, ".") {
			field = field.Child(key)
		}
		if field == nil || !slices.ContainsFunc(release.All(), func(r *release.Release) bool { return r.Has(override.releases) }) {
			t.Errorf("the override of %s in %v applies to nothing", override.path, override.releases)
		}
	}
}

// BenchmarkSchema is what a cold start pays once.
func BenchmarkSchema(b *testing.B) {
	for b.Loop() {
		declareCluster(release.Newest())
	}
}
