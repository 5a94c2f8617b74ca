package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clusterform/internal/document"
	"clusterform/internal/release"
	"clusterform/internal/testkit/randomconfig"
)

func TestACaseHoldsTheConfigsOfItsSeed(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "new")
	r := release.Newest()
	deployed, requested := randomconfig.UpdateFor(r, 8)
	for name, want := range map[string][]*document.Node{"mix-8.yaml": {randomconfig.ConfigFor(r, 8)}, "update-8.yaml": {deployed, requested}} {
		if err := writeCases(r, directory, 7, 2, len(want) == 2); err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(filepath.Join(directory, name))
		if err != nil {
			t.Fatal(err)
		}
		documents := strings.Split(string(text), "\n---\n")
		if len(documents) != len(want) {
			t.Fatalf("%s has %d documents", name, len(documents))
		}
		for i, text := range documents {
			if got, err := document.Parse([]byte(text)); err != nil || !got.Equal(want[i]) {
				t.Errorf("%s: document %d differs (%v)", name, i, err)
			}
		}
	}
}
