package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/release"
	"clusterform/internal/testkit/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m, 50) }

func parse(t testing.TB, text string) *document.Node {
	t.Helper()
	node, err := document.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func visit(node *document.Node, each func(*document.Node)) {
	each(node)
	for _, item := range node.Items {
		visit(item, each)
	}
	for _, entry := range node.Fields {
		visit(entry.Value, each)
	}
}

func decode(node *document.Node) (*config.Cluster, error) {
	return config.DecodeFor(release.Default(), node)
}

// declarations returns every field of a release by its path without list indexes.
func declarations(r *release.Release) map[string]*config.Field {
	all := map[string]*config.Field{}
	var add func(prefix string, section *config.Field)
	add = func(prefix string, section *config.Field) {
		for _, field := range section.Fields {
			all[prefix+field.Key] = field
			add(prefix+field.Key+".", field)
		}
	}
	add("", config.SchemaOf(r))
	return all
}

func createCases(t *testing.T) (configs []*document.Node) {
	t.Helper()
	paths, err := filepath.Glob("../../conformance/cases/create/*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		configs = append(configs, parse(t, string(text)))
	}
	return configs
}
