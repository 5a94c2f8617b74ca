package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The manual's commands run as written, in order, and print what it shows. Three dots at the end of a line stand for any text.
func TestTheManual(t *testing.T) {
	s := newShell(t).withCloud()
	manual, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := func(language string) [][]string {
		return regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	}
	config := blocks("yaml")[0][1]
	s.write("cluster.yaml", config)
	s.deploy(config, nil)
	if err := os.CopyFS(filepath.Join(s.directory, "events"), os.DirFS("../../events")); err != nil {
		t.Fatal(err)
	}
	s.env = append(s.env, "PATH="+filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"))

	for _, block := range blocks("console") {
		for _, example := range regexp.MustCompile(`(?m)^\$ `).Split(block[1], -1)[1:] {
			line, shown, _ := strings.Cut(example, "\n")
			command := exec.CommandContext(t.Context(), "sh", "-c", line)
			command.Dir, command.Env = s.directory, s.env
			// Some examples are of a refusal. Other tests check the exit codes.
			output, _ := command.CombinedOutput()
			pattern := strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`+"\n", ".*")
			if !regexp.MustCompile(`(?s)^` + pattern + `$`).Match(output) {
				t.Errorf("$ %s\n%s\nThe manual shows:\n%s", line, output, shown)
			}
		}
	}
	s.wantDeleted()
}
