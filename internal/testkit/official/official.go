// Package official installs official ParallelCluster releases, and lets a test put questions to them.
package official

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
)

// AskRelease runs the calling package's testdata/official.py with a release's interpreter, with JSON in and out.
func AskRelease(t *testing.T, version string, request, answer any) {
	t.Helper()
	input, err := json.Marshal(request)
	if err != nil {
		t.Fatal(err)
	}
	installed, err := Install(t.Context(), version)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), installed.Python(), "-B", "testdata/official.py")
	command.Env = append(installed.Environment(t.TempDir()), "AWS_DEFAULT_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true")
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(output, answer); err != nil {
		t.Fatal(err)
	}
}
