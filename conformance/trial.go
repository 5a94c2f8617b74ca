package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clusterform/internal/clock"
	"clusterform/internal/localcloud"
	"clusterform/internal/loginnodes"
)

const (
	clusterName = "hpc"
	parentName  = "parent"
)

// request is a create, or an update if deployed is set.
type request struct {
	name     string
	config   config
	deployed *config
	validate bool
}

// A deployer is one of the two sides. Its error is a fault of the harness, and a refusal is a verdict.
type deployer interface {
	deploy(ctx context.Context, cloud *localcloud.Cloud, r request) (verdict, error)
}

type verdict struct {
	accepted bool
	message  string
	// findings holds "LEVEL Validator" entries, in order: a refusal's errors, or an acceptance's warnings.
	findings []string
	// fields are those that the official release blames for a refused update.
	fields []string
}

// note skips the name under which the official release reports a config that does not fit the schema.
func (v *verdict) note(f finding) {
	if f.Type != "ConfigSchemaValidator" && (f.Level == "ERROR" || v.accepted && f.Level == "WARNING") {
		v.findings = append(v.findings, f.Level+" "+f.Type)
		slices.Sort(v.findings)
		v.findings = slices.Compact(v.findings)
	}
}

// outcome is the end of one step of a case.
type outcome struct {
	step string
	verdict
	// cluster is nil after a refusal.
	cluster snapshot
}

// newAccount holds what a config takes for granted. Both sides get the same, so that their physical ids agree.
func newAccount(c config) *localcloud.Cloud {
	cloud := localcloud.New(clock.System{})
	cloud.SetPace(0)
	cloud.AddStack(localcloud.StackSpec{Name: parentName})
	if bucket := c.Get("CustomS3Bucket").Scalar(); bucket != "" && !strings.Contains(bucket, "ffffffff") {
		cloud.AddBucket(localcloud.Bucket{Name: bucket, Region: c.region()})
	}
	return cloud
}

// try runs a case in a new account. An update that is refused is tried again with the fleet and the login nodes stopped.
func try(ctx context.Context, side deployer, c testCase) ([]outcome, error) {
	cloud := newAccount(c.configs[0])
	defer cloud.Close()
	var outcomes []outcome
	step := func(name string, r request) (accepted bool, err error) {
		result := outcome{step: name}
		before, _ := cloud.Stack(clusterName)
		if result.verdict, err = side.deploy(ctx, cloud, r); result.accepted && err == nil {
			result.cluster, err = takeSnapshot(cloud, before)
		}
		outcomes = append(outcomes, result)
		return result.accepted, err
	}

	r := request{name: clusterName, config: c.configs[0], validate: c.validate}
	if accepted, err := step("create", r); !accepted || err != nil || len(c.configs) == 1 {
		return outcomes, err
	}
	r.config, r.deployed = c.configs[1], &c.configs[0]
	if accepted, err := step("update", r); accepted || err != nil {
		return outcomes, err
	}
	cloud.SetFleet(clusterName, "STOPPED")
	for _, pool := range loginnodes.Names(r.deployed.Node) {
		cloud.SetLoginNodes(clusterName, pool, 0)
	}
	_, err := step("update when stopped", r)
	return outcomes, err
}

func summarize(outcomes []outcome) string {
	var steps []string
	for _, o := range outcomes {
		steps = append(steps, o.step+map[bool]string{false: " refused"}[o.accepted])
	}
	return strings.Join(steps, ", ")
}

// compare lists the differences in the first step that has any. Until then both sides take the same steps.
func compare(reference, candidate []outcome) []string {
	for i := range min(len(reference), len(candidate)) {
		if found := compareStep(reference[i], candidate[i]); len(found) > 0 {
			for j := range found {
				found[j] = reference[i].step + ": " + found[j]
			}
			return found
		}
	}
	return nil
}

func compareStep(theirs, ours outcome) []string {
	switch {
	case theirs.accepted && !ours.accepted:
		return []string{"only Clusterform refuses: " + oneLine(ours.message)}
	case ours.accepted && !theirs.accepted:
		return []string{"only the official release refuses: " + oneLine(theirs.message)}
	}
	var found []string
	if !slices.Equal(theirs.findings, ours.findings) {
		found = append(found, fmt.Sprintf("findings: want %q, got %q", theirs.findings, ours.findings))
	}
	for _, field := range theirs.fields {
		if name, _, _ := strings.Cut(field, "["); !strings.Contains(ours.message, name) {
			found = append(found, fmt.Sprintf("the refusal does not name %s: %s", name, oneLine(ours.message)))
		}
	}
	return append(found, theirs.cluster.differences(ours.cluster)...)
}

func oneLine(text string) string {
	return fmt.Sprintf("%.500s", strings.Join(strings.Fields(text), " "))
}
