// Package boot_test runs the official release's boot scripts and ours on the same stand-ins. See run.
package boot_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clusterform/internal/config"
	"clusterform/internal/testkit/bootsandbox"
)

var deployed = flag.String("deployed", "", "the directory that deploy.py has written")

const (
	errorFile   = "/var/log/parallelcluster/bootstrap_error_msg"
	errorReason = "Failed to mount EFS"
)

type runner func(context.Context, bootsandbox.Node, bootsandbox.Machine) (bootsandbox.Trace, error)

// pair is one launch template from both builders.
type pair struct {
	run            runner
	official, ours bootsandbox.Node
}

func TestSameCallsAsTheOfficialRelease(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(*deployed, "*.json"))
	if len(files) == 0 {
		t.Fatal("-deployed names no directory of launch templates")
	}
	for _, file := range files {
		var both struct{ Official, Ours map[string]bootsandbox.Node }
		text, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(text, &both)
		}
		if err != nil || len(both.Official) < 3 {
			t.Fatalf("%s must hold a head, a compute and a login node: %v", file, err)
		}
		for id, official := range both.Official {
			t.Run(filepath.Base(file)+"/"+id, func(t *testing.T) {
				t.Parallel()
				boot := pair{bootsandbox.Boot, official, both.Ours[id]}
				boot.compareAsEachStepFails(t)
				for name, machine := range otherMachines() {
					boot.compare(t, name, machine)
				}
				if official.Init.ConfigSets["update"] != nil {
					pair{bootsandbox.Update, official, both.Ours[id]}.compareAsEachStepFails(t)
				}
			})
		}
	}
}

func ami(failing ...string) bootsandbox.Machine {
	return bootsandbox.Machine{
		Release: config.Version, PackageManagers: []string{"dnf", "yum"}, Threads: []string{"0,2", "1,3", "0,2", "1,3"}, Failing: failing,
	}
}

func otherMachines() map[string]bootsandbox.Machine {
	explained := ami("::config")
	explained.Files = map[string]string{errorFile: errorReason + strings.Repeat(".", 5000)}
	return map[string]bootsandbox.Machine{
		"a foreign AMI":          {},
		"another release":        {Release: "3.13.1"},
		"yum, a distant bucket":  {Release: config.Version, PackageManagers: []string{"yum"}, BucketRegion: "eu-west-1"},
		"apt, adjacent threads":  {Release: config.Version, PackageManagers: []string{"apt-get"}, Threads: []string{"0-1", "0-1"}},
		"no merge":               ami("jq -s"),
		"the cookbook says why":  explained,
		"no signal gets through": ami("cinc-client", "cfn-signal"),
	}
}

func (p pair) compareAsEachStepFails(t *testing.T) {
	sound := p.compare(t, "success", ami())
	if sound.ExitCode != 0 || !slices.ContainsFunc(sound.Calls, func(c bootsandbox.Call) bool { return c.Args[0] == "cinc-client" }) {
		t.Fatalf("the stand-ins do not carry the official script to its end:\n%s", sound.Output)
	}
	if t.Failed() {
		t.FailNow()
	}
	for _, call := range sound.Calls {
		if call.Args[0] != "date" {
			step, _, _ := strings.Cut(call.String(), "--reason")
			p.compare(t, step+" fails", ami(step))
		}
	}
}

// compare returns the official trace.
func (p pair) compare(t *testing.T, situation string, machine bootsandbox.Machine) bootsandbox.Trace {
	official, err := p.run(t.Context(), p.official, machine)
	if err != nil {
		t.Fatal(err)
	}
	ours, err := p.run(t.Context(), p.ours, machine)
	if err != nil {
		t.Fatal(err)
	}
	want, got := effects(official), effects(ours)
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			t.Errorf("%s:\nofficial: %s\nours:     %s", situation, want[i], got[i])
			break
		}
	}
	return official
}

// effects lists all that must agree: each call with its environment, the files left behind, and last the exit status.
func effects(trace bootsandbox.Trace) []string {
	var lines []string
	for _, call := range trace.Calls {
		lines = append(lines, describe(call))
	}
	for _, path := range slices.Sorted(maps.Keys(trace.Files)) {
		switch content := trace.Files[path]; {
		case strings.HasPrefix(path, "/tmp/"), strings.HasSuffix(path, "/launch-templates-config.json"):
			// The scripts themselves, and files that the parity check compares.
		case path == "/etc/profile.d/proxy.sh":
			lines = append(lines, path) // Its effect is in each call's environment.
		case path == "/etc/chef/dna.json":
			var attributes map[string]any
			err := json.Unmarshal([]byte(content), &attributes)
			lines = append(lines, fmt.Sprint(path, slices.Sorted(maps.Keys(attributes)), attributes["site"], err))
		default:
			lines = append(lines, path+": "+strings.TrimSpace(content))
		}
	}
	return append(lines, fmt.Sprint("exit ", trace.ExitCode))
}

func describe(call bootsandbox.Call) string {
	args := slices.Clone(call.Args)
	for i, arg := range args {
		if reason, ok := strings.CutPrefix(arg, "--reason="); ok {
			args[i] = "--reason=" + meaning(reason)
		}
	}
	// Only these can depend on their working directory.
	directory := ""
	if slices.Contains([]string{"cinc-client", "fetch_and_run", "tar"}, args[0]) {
		directory = call.Dir
	}
	return fmt.Sprintf("%q in %q with %q", args, directory, call.Env)
}

// meaning keeps the cookbook's reason whole, and of any other the words that pcluster turns into a failure code.
func meaning(reason string) string {
	if strings.HasPrefix(reason, errorReason) {
		return reason
	}
	for _, words := range []string{"This AMI was created with", "This AMI was not baked by ParallelCluster", "Failed to bootstrap the head node"} {
		if strings.Contains(reason, words) {
			return words
		}
	}
	return ""
}
