package nodes_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/clock"
	"clusterform/internal/cluster/nodes"
	"clusterform/internal/localcloud"
)

var hpc = nodes.Selector{Cluster: "hpc"}

func newAccount(t *testing.T) (*localcloud.Cloud, *nodes.Client) {
	cloud := localcloud.New(clock.NewSimulated(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)))
	t.Cleanup(cloud.Close)
	return cloud, nodes.New(ec2.NewFromConfig(cloud.Config()))
}

func node(cluster, kind string) localcloud.Instance {
	return localcloud.Instance{Tags: map[string]string{"parallelcluster:cluster-name": cluster, "parallelcluster:node-type": kind}}
}

func running(cloud *localcloud.Cloud) (ids []string) {
	for _, instance := range cloud.Instances() {
		if instance.State == "running" {
			ids = append(ids, instance.ID)
		}
	}
	return ids
}

func TestDescribe(t *testing.T) {
	cloud, client := newAccount(t)
	launched := time.Date(2025, 5, 6, 7, 8, 9, 0, time.UTC)
	id := cloud.AddInstance(localcloud.Instance{Type: "m5.large", State: "stopped", Launched: launched})
	got, err := client.Describe(t.Context(), id)
	if err != nil || got.ID != id || got.Type != "m5.large" || got.State != "stopped" || got.PrivateIP == "" || !got.LaunchTime.Equal(launched) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := client.Describe(t.Context(), "i-0aaaaaaaaaaaaaaaa"); !errors.Is(err, nodes.ErrUnknown) || !strings.Contains(err.Error(), "i-0aaaaaaaaaaaaaaaa") {
		t.Errorf("unknown instance: error = %v", err)
	}
}

func TestTerminateReachesEveryPageAndOnlyTheSelected(t *testing.T) {
	cloud, client := newAccount(t)
	spared := []string{cloud.AddInstance(node("hpc", "HeadNode")), cloud.AddInstance(node("hpc2", "Compute"))}
	for range 1001 {
		cloud.AddInstance(node("hpc", "Compute"))
	}
	fleet := nodes.Selector{Cluster: "hpc", ComputeOnly: true}
	if left, err := client.Terminate(t.Context(), fleet); err != nil || len(left) != 1001 {
		t.Fatalf("%d left, %v", len(left), err)
	}
	if got := running(cloud); !slices.Equal(got, spared) {
		t.Errorf("running: %v, want %v", got, spared)
	}
	cloud.Settle()
	if left, err := client.Terminate(t.Context(), fleet); err != nil || len(left) != 0 {
		t.Errorf("in the end %v are left, %v", left, err)
	}
}

func TestNodesThatAreShuttingDownAreWaitedFor(t *testing.T) {
	cloud, client := newAccount(t)
	leaving := node("hpc", "Compute")
	leaving.State = "shutting-down"
	id := cloud.AddInstance(leaving)
	left, err := client.Terminate(t.Context(), hpc)
	if err != nil || !slices.Equal(left, []string{id}) || cloud.Count("TerminateInstances") != 0 {
		t.Errorf("left %v, %v, after %d calls", left, err, cloud.Count("TerminateInstances"))
	}
}

func TestOneProtectedNodeDoesNotSaveTheOthers(t *testing.T) {
	cloud, client := newAccount(t)
	var protected string
	for i := range 9 {
		instance := node("hpc", "Compute")
		instance.Protected = i == 3
		if id := cloud.AddInstance(instance); instance.Protected {
			protected = id
		}
	}
	_, err := client.Terminate(t.Context(), hpc)
	if err == nil || !strings.Contains(err.Error(), protected) || awserr.Transient(err) {
		t.Errorf("error = %v", err)
	}
	if got := running(cloud); !slices.Equal(got, []string{protected}) {
		t.Errorf("running: %v", got)
	}
}

func TestANodeThatHasVanishedIsNoFailure(t *testing.T) {
	cloud, client := newAccount(t)
	vanished := cloud.AddInstance(node("hpc", "Compute"))
	cloud.AddInstance(node("hpc", "Compute"))
	cloud.Before(func(call localcloud.Call) error {
		if slices.Contains(call.Input.Texts("InstanceId"), vanished) {
			return &localcloud.Error{Status: 400, Code: "InvalidInstanceID.NotFound"}
		}
		return nil
	})
	if _, err := client.Terminate(t.Context(), hpc); err != nil || !slices.Equal(running(cloud), []string{vanished}) {
		t.Errorf("running: %v, %v", running(cloud), err)
	}
}

func TestANameCannotSelectOtherClusters(t *testing.T) {
	cloud, client := newAccount(t)
	cloud.AddInstance(node("hpc", "Compute"))
	for _, name := range []string{"", "*", "hp?"} {
		if _, err := client.Terminate(t.Context(), nodes.Selector{Cluster: name}); err == nil || len(running(cloud)) != 1 {
			t.Errorf("%q: error = %v", name, err)
		}
	}
}

func TestActiveCountsOnlyPendingAndRunningNodes(t *testing.T) {
	for state, want := range map[string]bool{"pending": true, "running": true, "stopped": false, "shutting-down": false} {
		cloud, client := newAccount(t)
		instance := node("hpc", "Compute")
		instance.State = state
		cloud.AddInstance(instance)
		if got, err := client.Active(t.Context(), hpc); err != nil || got != want {
			t.Errorf("%s: got %v, %v", state, got, err)
		}
	}
}

func TestAListingThatBreaksOffHasTerminatedItsFirstPages(t *testing.T) {
	cloud, client := newAccount(t)
	for range 150 {
		cloud.AddInstance(node("hpc", "Compute"))
	}
	cloud.Before(func(call localcloud.Call) error {
		if call.Input.Has("NextToken") {
			return localcloud.ErrUnavailable
		}
		return nil
	})
	if _, err := client.Terminate(t.Context(), hpc); !awserr.Transient(err) || len(running(cloud)) != 50 {
		t.Errorf("%d nodes are running, and the error is %v", len(running(cloud)), err)
	}
}
