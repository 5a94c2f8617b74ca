package review_test

import (
	"slices"
	"strings"
	"testing"

	"clusterform/internal/check/review"
)

var (
	terminate   = edits{"COMPUTE_FLEET_STOP", "TERMINATE"}
	withoutLong = edits{"            - {Name: long", "# "}
	unknownMax  = edits{", Default: 10", ""}
	renamed     = edits{"-hpc", "-new"}
	withStorage = edits{"        Scheduling:", "        SharedStorage: [{Name: data, StorageType: Efs, MountDir: /data}]\n        Scheduling:"}
	byCondition = edits{"MaxCount: !Ref Max", "MaxCount: !If [Given, 20, 10]"}
	adopts      = edits{"      ClusterName:", "      AdoptExisting: Required\n      ClusterName:"}
	newID       = edits{"  Cluster:", "  Hpc:", "!GetAtt Cluster", "!GetAtt Hpc"}
)

func planned(t *testing.T, both, change edits) *review.Plan {
	t.Helper()
	plan, err := review.PlanFiles(t.Context(), parse(t, both.apply(t)), parse(t, slices.Concat(both, change).apply(t)), review.Options{}, review.Options{})
	if err != nil {
		t.Fatalf("%q: %v", change, err)
	}
	return plan
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		both, change edits
		want         review.Verdict
		endsJobs     string
	}{
		"the same expressions":          {unknownMax, nil, review.Unchanged, ""},
		"another way to write them":     {nil, asText, review.Unchanged, ""},
		"only a property":               {nil, property("ForceDelete: true"), review.Unchanged, ""},
		"another expression":            {nil, edits{"!Ref Subnet", "!Ref Open"}, review.Refused, ""},
		"an unknown count may be lower": {unknownMax, edits{"!Ref Max", "10"}, review.NeedsStoppedFleet, ""},
		"and so may a new one":          {nil, unknownMax, review.NeedsStoppedFleet, ""},
		"a mapping behind an unknown":   {edits{"c5.large", "!FindInMap [Types, !Ref Open, Node]"}, edits{"c6a", "c7a"}, review.NeedsStoppedFleet, ""},
		"the first branch":              {byCondition, edits{"20, 10", "30, 10"}, review.Safe, ""},
		"the second branch":             {byCondition, edits{"20, 10", "20, 5"}, review.NeedsStoppedFleet, ""},
		"the condition itself":          {byCondition, edits{"!Ref Open", "!Ref Other"}, review.NeedsStoppedFleet, ""},

		"a queue goes":                {nil, withoutLong, review.NeedsStoppedFleet, ""},
		"under TERMINATE":             {terminate, withoutLong, review.EndsJobs, "long"},
		"with StopFleetForUpdate":     {property("StopFleetForUpdate: true"), withoutLong, review.EndsJobs, "short long"},
		"by force":                    {property("ForceUpdate: true"), withoutLong, review.EndsJobs, "long"},
		"fewer nodes":                 {terminate, edits{"Default: 10", "Default: 5"}, review.EndsJobs, "short"},
		"more nodes":                  {terminate, edits{"Default: 10", "Default: 50"}, review.Safe, ""},
		"new nodes under TERMINATE":   {terminate, edits{"Name: long,", "Name: long, CapacityType: SPOT,"}, review.EndsJobs, "long"},
		"new nodes under DRAIN":       {edits{"COMPUTE_FLEET_STOP", "DRAIN"}, edits{"Name: long,", "Name: long, CapacityType: SPOT,"}, review.Safe, ""},
		"storage under TERMINATE":     {terminate, withStorage, review.EndsJobs, "short long"},
		"storage that may be erased":  {slices.Concat(terminate, withStorage, edits{"/data}", "/data, EfsSettings: {DeletionPolicy: !Ref Open}}"}), edits{"SharedStorage:", "#"}, review.Refused, ""},
		"a forced revision":           {property("ForceUpdate: true"), property("Revision: 2"), review.Safe, ""},
		"a rename":                    {nil, renamed, review.Refused, ""},
		"an allowed one":              {property("AllowReplacement: true"), renamed, review.EndsJobs, "short long"},
		"one that retains":            {property("AllowReplacement: true"), slices.Concat(renamed, property("DeletionPolicy: Retain")), review.Safe, ""},
		"another release":             {nil, edits{"3.14.2", "3.16.1"}, review.Refused, ""},
		"the release is left out":     {edits{"3.14.2", "3.16.1"}, edits{"Version: 3.16.1", ""}, review.Unchanged, ""},
		"another type":                {nil, edits{"ParallelCluster\n", "PclusterCluster\n"}, review.Refused, ""},
		"another logical id":          {nil, newID, review.Refused, ""},
		"the cluster is switched off": {nil, edits{"    Type: Custom", "    Condition: Never\n    Type: Custom"}, review.EndsJobs, "short long"},
		"an adoption from our own":    {property("DeletionPolicy: Retain"), slices.Concat(newID, adopts), review.Refused, ""},
		"one from the official":       {slices.Concat(property("DeletionPolicy: Retain"), official), slices.Concat(newID, adopts), review.Unchanged, ""},
		"which would delete it":       {official, slices.Concat(newID, adopts), review.Refused, ""},
	} {
		plan := planned(t, c.both, c.change)
		if got := strings.Join(plan.Clusters[0].EndsJobs, " "); plan.Verdict != c.want || got != c.endsJobs {
			t.Errorf("%s: got %s, ending jobs in %q, from %+v %v", name, plan.Verdict, got, plan.Changes, plan.Findings)
		}
	}
}

func TestTheRollbackIsPreviewed(t *testing.T) {
	more := edits{"Default: 10", "Default: 50"}
	for _, c := range []struct {
		both, change edits
		blocked      bool
		says         string
	}{
		{nil, more, true, "while compute nodes run, since undoing Scheduling.SlurmQueues[short].ComputeResources[small].MaxCount"},
		{nil, more, true, "UPDATE_ROLLBACK_FAILED"},
		{property("OnBlockedRollback: StopFleet"), more, true, "would end their jobs, and succeed"},
		{nil, slices.Concat(more, property("OnBlockedRollback: Keep")), true, "leave the new config running"},
		{terminate, more, false, "would end the jobs in short"},
		{nil, edits{"KeyName: admin", "KeyName: admin, AllowedIps: 10.0.0.0/8"}, false, "would not be blocked"},
	} {
		if got := planned(t, c.both, c.change).Clusters[0].Rollback; got.Blocked != c.blocked || !strings.Contains(got.Outcome, c.says) {
			t.Errorf("%q: got %+v, want %q", c.change, got, c.says)
		}
	}
}

func TestTheSummaryNamesStorageAndUnknownCounts(t *testing.T) {
	both := slices.Concat(withStorage, unknownMax, property("AllowStorageDeletion: true"), terminate)
	got := planned(t, both, edits{"Name: data", "Name: scratch"}).Clusters[0].Summary
	if !slices.Equal(got.StorageMade, []string{"scratch"}) || !slices.Equal(got.StorageErased, []string{"data"}) || got.MostNodes.After.String() != "10 + ${Max}" {
		t.Errorf("got %+v", got)
	}
	got = planned(t, slices.Concat(withStorage, property("AllowReplacement: true")), renamed).Clusters[0].Summary
	if got.OldCluster != "deleted" || !slices.Equal(got.StorageErased, []string{"data"}) {
		t.Errorf("a replacement: got %+v", got)
	}
}

func TestARefusalHidesTheRemediesThatWouldNotHelp(t *testing.T) {
	plan := planned(t, nil, slices.Concat(withoutLong, edits{"alinux2023", "rhel9"}))
	remedies := plan.Clusters[0].Remedies
	for _, change := range plan.Changes {
		remedies = append(remedies, change.Remedy)
	}
	if all := strings.ToLower(strings.Join(remedies, "\n")); strings.Contains(all, "stop the") || !strings.Contains(all, "undo the change") {
		t.Errorf("got %s", all)
	}
}

func TestAMigrationIsPlannedStepByStep(t *testing.T) {
	retained := slices.Concat(property("DeletionPolicy: Retain"), official).apply(t)
	_, ours, _ := strings.Cut(slices.Concat(newID, adopts, edits{"3.14.2", "3.16.0"}).apply(t), "cluster.yaml\n")
	retained, _, _ = strings.Cut(retained, "Outputs:")
	both := retained + ours
	alone := slices.Concat(newID, adopts, edits{"3.14.2", "3.16.0"}).apply(t)
	for _, step := range []struct {
		old, new string
		want     review.Verdict
	}{
		{official.apply(t), both, review.Unchanged},
		{official.apply(t), strings.Replace(both, ours, strings.Replace(ours, "alinux2023", "rhel9", 1), 1), review.Refused},
		{both, alone, review.Safe},
		{strings.Replace(both, "DeletionPolicy: Retain", "", 1), alone, review.EndsJobs},
	} {
		plan, err := review.PlanFiles(t.Context(), parse(t, step.old), parse(t, step.new), review.Options{}, review.Options{})
		if err != nil || plan.Verdict != step.want {
			t.Errorf("got %+v and %v, want %s", plan, err, step.want)
		}
	}
}
