package template_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"sigs.k8s.io/yaml"

	"clusterform/internal/release"
	"clusterform/template"
)

var rewrite = flag.Bool("update", false, "rewrite the golden templates")

func TestGoldenTemplates(t *testing.T) {
	for name, in := range map[string]template.Input{
		"plain": input(load("plain")), "rich": input(load("rich")), "newest": inputFor(release.Newest(), load("rich")),
	} {
		out := compile(t, in)
		for i, file := range append([]template.File{out.Root}, out.Nested...) {
			path := filepath.Join("testdata", "golden", name+"-"+[]string{"root", "queues", "login"}[i]+".yaml")
			got := must(yaml.JSONToYAML(file.Body))
			if *rewrite {
				if err := os.WriteFile(path, got, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if !bytes.Equal(got, must(os.ReadFile(path))) {
				t.Errorf("%s differs: run go test ./template -update, and review the change", path)
			}
		}
	}
}
