// Package official lets a test put questions to the official ParallelCluster package.
package official

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
)

// Ask runs the calling package's testdata/official.py, with JSON in and out. It needs OFFICIAL_PYTHON to name an
// interpreter that has aws-parallelcluster 3.14.2.
func Ask(t *testing.T, request, answer any) {
	t.Helper()
	input, err := json.Marshal(request)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("OFFICIAL_PYTHON"), "python3"), "-B", "testdata/official.py")
	command.Env = []string{"AWS_DEFAULT_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true"}
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(output, answer); err != nil {
		t.Fatal(err)
	}
}
