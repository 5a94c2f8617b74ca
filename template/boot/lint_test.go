//go:build sandbox

package boot_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clusterform/internal/release"
	"clusterform/internal/testkit/bootsandbox"
)

// lint gives text to a checker, as a file named last on its command line.
func lint(t *testing.T, text string, checker ...string) (string, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "part")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), checker[0], append(checker[1:], file)...).CombinedOutput()
	return string(output), err
}

// scriptsOf returns all the shell that a node can run, each with the interpreter that runs it.
func scriptsOf(t *testing.T, node bootsandbox.Node) []string {
	data := parse(t, node)
	scripts := []string{data.BootHook, data.Script}
	for _, file := range data.Files {
		if strings.HasSuffix(file.Path, ".sh") {
			scripts = append(scripts, file.Content)
		}
	}
	commands := data.BootCommands
	for _, section := range node.Init.Sections {
		for _, step := range section.Commands {
			commands = append(commands, step.Command)
		}
	}
	for _, command := range commands {
		scripts = append(scripts, "#!/bin/sh\n"+command)
	}
	return scripts
}

func TestShellcheckIsClean(t *testing.T) {
	for _, o := range []options{everyOption(), awkwardOptions(), everyOption().in(release.Newest())} {
		for kind, node := range o.nodes(t) {
			for _, script := range scriptsOf(t, node) {
				if output, err := lint(t, script, "shellcheck"); err != nil {
					t.Errorf("%s: %v\n%s", kind, err, output)
				}
			}
		}
	}
}

func TestCloudInitAcceptsTheConfig(t *testing.T) {
	checker := []string{"cloud-init", "schema", "--config-file"}
	// Without its optional modules cloud-init accepts anything.
	if output, err := lint(t, "#cloud-config\nwrite_files: 1\n", checker...); !strings.Contains(output, "write_files") || err == nil {
		t.Fatalf("cloud-init does not check schemas: %v\n%s", err, output)
	}
	for _, o := range []options{everyOption(), awkwardOptions(), everyOption().in(release.Newest())} {
		for kind, node := range o.nodes(t) {
			if output, err := lint(t, parse(t, node).CloudConfig, checker...); err != nil {
				t.Errorf("%s: %v\n%s", kind, err, output)
			}
		}
	}
}
