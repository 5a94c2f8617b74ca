// Command mix writes random conformance cases: valid configs that combine ParallelCluster's features.
//
//	go run ./conformance/mix -seed 1 -count 30 -out build/mixes
//
// Case N depends on N and the release alone, so -seed N -count 1 writes it again.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"clusterform/internal/document"
	"clusterform/internal/release"
	"clusterform/internal/testkit/randomconfig"
)

func main() {
	first := flag.Uint64("seed", 1, "the number of the first case")
	count := flag.Uint64("count", 30, "how many cases to write")
	directory := flag.String("out", "", "the directory to write them to (required)")
	updates := flag.Bool("updates", false, "follow each config with a second document: a random update of it")
	version := flag.String("release", release.Default().Version, "the release that the configs are for")
	flag.Parse()
	if err := writeCases(release.Nearest(*version), *directory, *first, *count, *updates); err != nil {
		fmt.Fprintln(os.Stderr, "mix:", err)
		os.Exit(1)
	}
}

func writeCases(r *release.Release, directory string, first, count uint64, updates bool) error {
	if directory == "" {
		return errors.New("name a directory with -out")
	}
	if err := os.MkdirAll(directory, 0o755); err != nil {
		return err
	}
	for i := range count {
		seed := first + i
		name, configs := "mix", []*document.Node{randomconfig.ConfigFor(r, seed)}
		if updates {
			deployed, requested := randomconfig.UpdateFor(r, seed)
			name, configs = "update", []*document.Node{deployed, requested}
		}
		if err := writeCase(filepath.Join(directory, fmt.Sprintf("%s-%d.yaml", name, seed)), configs); err != nil {
			return err
		}
	}
	return nil
}

func writeCase(path string, configs []*document.Node) error {
	var texts [][]byte
	for _, config := range configs {
		text, err := config.YAML()
		if err != nil {
			return err
		}
		texts = append(texts, text)
	}
	return os.WriteFile(path, bytes.Join(texts, []byte("---\n")), 0o644)
}
