package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"clusterform/internal/builder"
	"clusterform/internal/builder/builtin"
	"clusterform/internal/document"
	"clusterform/internal/localcloud"
)

// direct creates a cluster with the built-in builder in this process, after one change to its config's text.
// It stands for either side, since the official release needs Python.
type direct struct {
	program, token string
	from, to       string
	delay          time.Duration
}

func (d direct) deploy(ctx context.Context, cloud *localcloud.Cloud, r request) (verdict, error) {
	node, err := document.Parse([]byte(strings.Replace(string(r.config.text), d.from, d.to, 1)))
	if err != nil {
		return verdict{}, err
	}
	options := builtin.Options{Executable: d.program, Now: func() time.Time { return time.Now().Add(d.delay) }}
	plan, refusal := builtin.New(cloud.Config(), options).PlanCreate(ctx, builder.Request{
		Name: r.name, Region: localcloud.Region, Account: localcloud.Account, Partition: "aws",
		Config: node, Suppress: []string{"ALL"}, Token: d.token, RollbackOnFailure: true,
	})
	if refusal == nil {
		_, err = plan.Submit(ctx)
		return verdict{accepted: true}, err
	}
	return verdict{message: refusal.Error()}, nil
}

func TestPlantedDifferencesAreFound(t *testing.T) {
	program := filepath.Join(t.TempDir(), "bootstrap")
	if err := os.WriteFile(program, []byte("program"), 0o600); err != nil {
		t.Fatal(err)
	}
	cases, err := benchCases("cases")
	if err != nil {
		t.Fatal(err)
	}
	outcomes := func(side direct) []outcome {
		result, err := try(t.Context(), side, cases[0])
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	reference := outcomes(direct{program: program, token: "one"})
	if found := compare(reference, outcomes(direct{program: program, token: "two", delay: time.Hour})); len(found) > 0 {
		t.Errorf("another run of the same config differs: %q", found)
	}

	for _, planted := range []struct{ from, to, want string }{
		{"KeyName: admin", "KeyName: other", "HeadNodeLaunchTemplate/LaunchTemplateData/KeyName: want admin, got other"},
		{"MaxCount: 20", "MaxCount: 21", "Files/cluster-config-with-implied-values.yaml/Scheduling/SlurmQueues/0/ComputeResources/0/MaxCount"},
		{"MaxCount: 20", `MaxCount: "20"`, `Files/cluster-config.yaml/Scheduling/SlurmQueues/0/ComputeResources/0/MaxCount: want 20, got "20"`},
		{"Region:", "Tags: [{Key: team, Value: x}]\nRegion:", "Tags/team: unexpected"},
		{"  Ssh:", "  Iam: {S3Access: [{BucketName: data}]}\n  Ssh:", "s3:Get* arn:aws:s3:::data"},
		{"Os: alinux2023", "Os: rhel9", `Init/tmp/dna.json/cluster/base_os: want "alinux2023", got "rhel9"`},
		{"Os: alinux2023", "Os: rhel9", `UserData/tmp/dna.json/cluster/base_os: want "alinux2023", got "rhel9"`},
		{"Region:", "Monitoring: {Alarms: {Enabled: false}}\nRegion:", "Type: missing, want AWS::CloudWatch::CompositeAlarm"},
		{"Os: alinux2023", "Os: windows", "only Clusterform refuses"},
	} {
		found := compare(reference, outcomes(direct{program: program, token: "one", from: planted.from, to: planted.to}))
		if !slices.ContainsFunc(found, func(line string) bool { return strings.Contains(line, planted.want) }) {
			t.Errorf("with %q, no difference says %q:\n%s", planted.to, planted.want, strings.Join(found, "\n"))
		}
	}
}

func TestRefusalsMustAgreeOnTheCause(t *testing.T) {
	theirs := outcome{verdict: verdict{fields: []string{"MaxCount"}, findings: []finding{{Level: "ERROR", Type: "NameValidator"}}}}
	for want, ours := range map[int]verdict{
		0: {message: "Queues[a].MaxCount", findings: theirs.findings},
		1: {message: "Queues[a].MinCount", findings: theirs.findings},
		2: {message: "something else"},
		3: {findings: []finding{{Level: "ERROR", Type: "UrlValidator"}}},
	} {
		if found := compareStep(theirs, outcome{verdict: ours}); len(found) != want {
			t.Errorf("%+v: got %q, want %d differences", ours, found, want)
		}
	}
}

func TestSelectingCases(t *testing.T) {
	cases, err := storedCases("cases", "create", "update")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := matching(cases, []string{"update", "craete"}); err == nil {
		t.Error("a pattern that selects nothing was accepted")
	}
	chosen, err := matching(cases, []string{"update", "mini*"})
	if err != nil || len(chosen) < 2 || chosen[0].name != "create/minimal" {
		t.Fatalf("got %d cases and error %v", len(chosen), err)
	}
	for _, c := range chosen[1:] {
		if !strings.HasPrefix(c.name, "update/") || len(c.configs) != 2 {
			t.Errorf("%s was chosen, with %d configs", c.name, len(c.configs))
		}
	}
}
