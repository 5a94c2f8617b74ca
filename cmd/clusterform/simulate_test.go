package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

type simulated struct {
	Reply       struct{ Status, Reason, PhysicalResourceID string }
	StackStatus string
	Copies      map[string]string
}

func (s *shell) simulate(args ...string) []simulated {
	s.Helper()
	var result struct{ Events []simulated }
	s.run(exitOK, append([]string{"simulate", "--output", "json"}, args...)...).decode(&result)
	return result.Events
}

func (s *shell) writeEvent(name string, event map[string]any) string {
	text, err := json.Marshal(event)
	if err != nil {
		s.Fatal(err)
	}
	return s.write(name, string(text))
}

func TestTheDemo(t *testing.T) {
	s := newShell(t)
	pattern, err := filepath.Abs("../../events/*.json")
	if err != nil {
		t.Fatal(err)
	}
	events, _ := filepath.Glob(pattern)
	s.run(exitOK, append([]string{"simulate"}, events...)...).prints(
		"Create -> SUCCESS", "headNode.instanceId", `"Size": 200`, "Size: 200", `Value: "007"`, "+           MaxCount: 20",
		"Update -> FAILED", "RootVolume.Size", "ParallelClusterConfig.yml is unchanged",
		"Delete -> SUCCESS", "DELETE_COMPLETE", "ParallelClusterConfig.json does not exist",
	).omits("Signature")
	s.run(exitNo, append([]string{"simulate", "--strict", "--verbose"}, events...)...).warns("requestId=")
}

func TestSimulateFillsInWhatAnEventLeavesOut(t *testing.T) {
	s := newShell(t)
	event := func(kind, config string) string {
		return s.writeEvent(kind+".json", map[string]any{"RequestType": kind, "ResourceProperties": map[string]any{
			"ClusterName": "hpc", "ClusterConfiguration": config, "ParallelClusterConfigS3Bucket": "own-bucket", "RollbackOnFailure": true,
		}})
	}
	got := s.simulate(event("Create", s.edited()), event("Update", s.edited("MaxCount: 10", "MaxCount: 30")), event("Delete", s.edited()))
	for i, want := range []string{"CREATE_COMPLETE", "UPDATE_COMPLETE", "DELETE_COMPLETE"} {
		if got[i].Reply.Status != "SUCCESS" || got[i].StackStatus != want || got[i].Reply.PhysicalResourceID != got[0].Reply.PhysicalResourceID {
			t.Errorf("event %d: got %+v, want %s", i, got[i], want)
		}
	}
	wantParts(t, got[1].Copies["s3://own-bucket/us-east-1/hpc/ParallelClusterConfig.yml"], "MaxCount: 30")
	if len(got[2].Copies) != 0 {
		t.Errorf("copies are left: %v", got[2].Copies)
	}
}

func TestSimulateSendsTheDeleteAfterAReplacementToTheOldCluster(t *testing.T) {
	s := newShell(t)
	event := func(kind, name string) string {
		return s.writeEvent(kind+".json", map[string]any{
			"RequestType": kind, "PhysicalResourceId": "first", "StackId": "arn:aws:cloudformation:eu-west-1:999999999999:stack/lab/1",
			"ResourceProperties": map[string]any{"ClusterName": name, "AllowReplacement": true, "ConfigS3Uri": "s3://configs/a.yaml"},
		})
	}
	got := s.simulate("--object", "s3://configs/a.yaml="+s.write("a.yaml", s.edited()),
		event("Create", "old"), event("Update", "new"), event("Delete", "old"))
	for i, want := range []string{"eu-west-1:123456789012:stack/old/", "stack/new/", "stack/old/"} {
		if got[i].Reply.Status != "SUCCESS" || !strings.Contains(got[i].Reply.PhysicalResourceID, want) {
			t.Errorf("event %d: got %+v, want %s", i, got[i].Reply, want)
		}
	}
	if len(got[2].Copies) != 2 {
		t.Errorf("the new cluster has the copies %v", got[2].Copies)
	}
}

func TestSimulateCallsNoAddressFromAnEvent(t *testing.T) {
	s := newShell(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("got %s %s", r.Method, r.URL) }))
	defer elsewhere.Close()
	got := s.simulate(s.writeEvent("a.json", map[string]any{
		"RequestType": "Create", "ResponseURL": elsewhere.URL, "responseUrl": elsewhere.URL,
		"ResourceProperties": map[string]any{"ClusterName": "hpc", "ClusterConfiguration": s.edited(), "ApiUrl": elsewhere.URL, "Version": "3.11.1"},
	}))
	if got[0].Reply.Status != "SUCCESS" {
		t.Errorf("got %+v", got[0].Reply)
	}
}

func TestSimulateRefusesWhatIsNoEvent(t *testing.T) {
	s := newShell(t)
	s.run(exitNo, "simulate", s.write("a.yaml", s.edited())).warns("a.yaml:1:1", "RequestType")
	s.run(exitNo, "simulate", s.write("b.json", `{"RequestType": "Create", "StackId": "lab"}`)).warns("StackId")
	s.run(exitMisuse, "simulate", "--object", "a.yaml", "b.json").warns("s3://BUCKET/KEY=FILE")
}

func TestSimulateAMigrationFromTheOfficialResource(t *testing.T) {
	s := newShell(t)
	config, err := json.Marshal(s.edited())
	if err != nil {
		t.Fatal(err)
	}
	resource := func(logicalID, kind, property string) string {
		return fmt.Sprintf("\n  %s: {Type: Custom::%s, Properties: {ServiceToken: t, ClusterName: hpc, ClusterConfiguration: %s, %s}}", logicalID, kind, config, property)
	}
	official, retaining := resource("Old", "PclusterCluster", ""), resource("Old", "PclusterCluster", "DeletionPolicy: Retain")
	ours := resource("New", "ParallelCluster", "AdoptExisting: Required")
	for _, c := range []struct{ old, new, flag, leaves string }{
		{official, ours + retaining, "--strict", "CREATE_COMPLETE"},
		{official, retaining + ours, "--fail-other-resource", "DELETE_COMPLETE"},
		{retaining + ours, ours, "--strict", "CREATE_COMPLETE"},
		{official + ours, ours, "--strict", "DELETE_COMPLETE"},
	} {
		got := s.simulate("--strict", c.flag, s.write("old.yaml", "Resources:"+c.old), s.write("new.yaml", "Resources:"+c.new))
		if last := got[len(got)-1]; last.StackStatus != c.leaves {
			t.Errorf("got %+v, want %s", got, c.leaves)
		}
	}
}
