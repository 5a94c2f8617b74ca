package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"clusterform/internal/localcloud"
	"clusterform/internal/localcloud/wire"
	"clusterform/internal/release"
	"clusterform/internal/testkit/bootsandbox"
)

// compareBoots runs each node's scripts from both sides in the sandbox, and lists where their effects differ.
func compareBoots(ctx context.Context, o options, scratch string) error {
	cases, err := storedCases(casesDirectory, "boot")
	if err != nil {
		return err
	}
	if cases, err = matching(cases, o.patterns); err != nil {
		return err
	}
	return compareCases(ctx, o, scratch, cases, func(reference, candidate []outcome) ([]string, error) {
		if !reference[0].accepted || !candidate[0].accepted {
			return []string{"it is refused: " + oneLine(reference[0].message+candidate[0].message)}, nil
		}
		theirs, err := launchTemplates(reference[0].stack, o.release)
		if err != nil {
			return nil, err
		}
		ours, err := launchTemplates(candidate[0].stack, o.release)
		if err != nil {
			return nil, err
		}
		var differences []string
		for _, id := range slices.Sorted(maps.Keys(theirs)) {
			found, err := compareNode(ctx, o.release, theirs[id], ours[id])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", id, err)
			}
			for _, line := range found {
				differences = append(differences, id+", "+line)
			}
		}
		return differences, nil
	})
}

var handleTime = regexp.MustCompile(`Handle\d{14}`)

// launchTemplates returns a stack's nodes by logical id, as if they were of that release.
func launchTemplates(stack localcloud.Stack, version string) (map[string]bootsandbox.Node, error) {
	found := wire.Fields{}
	for at, resource := range stack.Resources {
		if resource.Type == "AWS::EC2::LaunchTemplate" {
			found[path.Base(at)] = wire.Fields{
				"UserData": wire.Fields(resource.Properties).Child("LaunchTemplateData").Text("UserData"),
				"Init":     wire.Fields(resource.Definition).Child("Metadata", "AWS::CloudFormation::Init"),
			}
		}
	}
	if len(found) < 3 {
		return nil, errors.New("a boot case must have a head, a compute and a login node")
	}
	text, err := json.Marshal(found)
	if err != nil {
		return nil, err
	}
	steady := strings.ReplaceAll(handleTime.ReplaceAllString(string(text), "Handle"), release.Nearest(version).Version, version)
	var nodes map[string]bootsandbox.Node
	return nodes, json.Unmarshal([]byte(steady), &nodes)
}

const (
	errorFile   = "/var/log/parallelcluster/bootstrap_error_msg"
	errorReason = "Failed to mount EFS"
)

// nodePair is one launch template from both sides, and the differences found so far.
type nodePair struct {
	version      string
	run          func(context.Context, bootsandbox.Node, bootsandbox.Machine) (bootsandbox.Trace, error)
	theirs, ours bootsandbox.Node
	differences  []string
}

func compareNode(ctx context.Context, version string, theirs, ours bootsandbox.Node) ([]string, error) {
	p := &nodePair{version: version, run: bootsandbox.Boot, theirs: theirs, ours: ours}
	if err := p.compareAsEachStepFails(ctx); err != nil || len(p.differences) > 0 {
		return p.differences, err
	}
	explained := p.ami("::config")
	explained.Files = map[string]string{errorFile: errorReason + strings.Repeat(".", 5000)}
	for situation, machine := range map[string]bootsandbox.Machine{
		"a foreign AMI":          {},
		"another release":        {Release: "3.13.1"},
		"yum, a distant bucket":  {Release: version, PackageManagers: []string{"yum"}, BucketRegion: "eu-west-1"},
		"apt, adjacent threads":  {Release: version, PackageManagers: []string{"apt-get"}, Threads: []string{"0-1", "0-1"}},
		"no merge":               p.ami("jq -s"),
		"the cookbook says why":  explained,
		"no signal gets through": p.ami("cinc-client", "cfn-signal"),
	} {
		if _, err := p.compare(ctx, situation, machine); err != nil {
			return nil, err
		}
	}
	if theirs.Init.ConfigSets["update"] == nil {
		return p.differences, nil
	}
	p.run = bootsandbox.Update
	err := p.compareAsEachStepFails(ctx)
	return p.differences, err
}

func (p *nodePair) ami(failing ...string) bootsandbox.Machine {
	return bootsandbox.Machine{
		Release: p.version, PackageManagers: []string{"dnf", "yum"}, Threads: []string{"0,2", "1,3", "0,2", "1,3"}, Failing: failing,
	}
}

func (p *nodePair) compareAsEachStepFails(ctx context.Context) error {
	sound, err := p.compare(ctx, "success", p.ami())
	if err != nil || len(p.differences) > 0 {
		return err
	}
	if sound.ExitCode != 0 || !slices.ContainsFunc(sound.Calls, func(c bootsandbox.Call) bool { return c.Args[0] == "cinc-client" }) {
		return fmt.Errorf("the stand-ins do not carry the official script to its end:\n%s", sound.Output)
	}
	for _, call := range sound.Calls {
		if call.Args[0] == "date" {
			continue
		}
		step, _, _ := strings.Cut(call.String(), "--reason")
		if _, err := p.compare(ctx, step+" fails", p.ami(step)); err != nil {
			return err
		}
	}
	return nil
}

// compare notes the first effect that differs, and returns the official trace.
func (p *nodePair) compare(ctx context.Context, situation string, machine bootsandbox.Machine) (bootsandbox.Trace, error) {
	theirs, err := p.run(ctx, p.theirs, machine)
	if err != nil {
		return theirs, err
	}
	ours, err := p.run(ctx, p.ours, machine)
	if err != nil {
		return theirs, err
	}
	directory := release.Nearest(p.version).BootDirectory
	want, got := effects(theirs, directory), effects(ours, directory)
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			p.differences = append(p.differences, fmt.Sprintf("%s:\n\twant %s\n\tgot  %s", situation, want[i], got[i]))
			break
		}
	}
	return theirs, nil
}

// effects lists all that must agree: each call with its environment, the files left behind, and last the exit status.
func effects(trace bootsandbox.Trace, bootDirectory string) []string {
	var lines []string
	for _, call := range trace.Calls {
		lines = append(lines, describeCall(call))
	}
	for _, name := range slices.Sorted(maps.Keys(trace.Files)) {
		switch content := trace.Files[name]; {
		case path.Dir(name) == bootDirectory, path.Base(name) == "launch-templates-config.json":
			// The scripts themselves, and files that a snapshot holds.
		case name == "/etc/profile.d/proxy.sh":
			lines = append(lines, name) // Its effect is in each call's environment.
		case name == "/etc/chef/dna.json":
			var attributes map[string]any
			err := json.Unmarshal([]byte(content), &attributes)
			lines = append(lines, fmt.Sprint(name, slices.Sorted(maps.Keys(attributes)), attributes["site"], err))
		default:
			lines = append(lines, name+": "+strings.TrimSpace(content))
		}
	}
	return append(lines, fmt.Sprint("exit ", trace.ExitCode))
}

func describeCall(call bootsandbox.Call) string {
	args := slices.Clone(call.Args)
	for i, arg := range args {
		if reason, ok := strings.CutPrefix(arg, "--reason="); ok {
			args[i] = "--reason=" + significantPart(reason)
		}
	}
	// Only these can depend on their working directory.
	directory := ""
	if slices.Contains([]string{"cinc-client", "fetch_and_run", "tar"}, args[0]) {
		directory = call.Dir
	}
	return fmt.Sprintf("%q in %q with %q", args, directory, call.Env)
}

// significantPart keeps the cookbook's reason whole, and of any other the words that pcluster turns into a failure code.
func significantPart(reason string) string {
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
