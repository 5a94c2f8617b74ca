package fleet_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/clock"
	"clusterform/internal/cluster/fleet"
	"clusterform/internal/localcloud"
)

const cluster = "lab"

func newCluster(t *testing.T) (*localcloud.Cloud, *fleet.Table) {
	t.Helper()
	timer := clock.NewSimulated(time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))
	cloud := localcloud.New(timer)
	t.Cleanup(cloud.Close)
	cloud.AddStack(localcloud.StackSpec{Name: cluster, Tags: map[string]string{"parallelcluster:version": "3.14.2"}})
	cloud.SetFleetDelay(localcloud.Forever)
	return cloud, fleet.New(cloud.Config(), timer.Now)
}

func TestSetAsksOnlyIfTheFleetIsNotHeadingThere(t *testing.T) {
	for from, want := range map[fleet.Status][2]fleet.Status{
		fleet.Running:        {fleet.StopRequested, fleet.Running},
		fleet.Starting:       {fleet.StopRequested, fleet.Starting},
		fleet.StartRequested: {fleet.StopRequested, fleet.StartRequested},
		fleet.Protected:      {fleet.StopRequested, fleet.StartRequested},
		fleet.StopRequested:  {fleet.StopRequested, fleet.StartRequested},
		fleet.Stopping:       {fleet.Stopping, fleet.StartRequested},
		fleet.Stopped:        {fleet.Stopped, fleet.StartRequested},
	} {
		cloud, table := newCluster(t)
		for i, goal := range []fleet.Status{fleet.Stopped, fleet.Running} {
			cloud.SetFleet(cluster, string(from))
			if err := table.Set(t.Context(), cluster, goal); err != nil {
				t.Fatal(err)
			}
			if got, err := table.Status(t.Context(), cluster); got != want[i] {
				t.Errorf("from %s to %s: got %s, %v, want %s", from, goal, got, err, want[i])
			}
		}
	}
}

func TestSetDoesNotOverwriteWhatTheHeadNodeWroteMeanwhile(t *testing.T) {
	cloud, table := newCluster(t)
	cloud.Before(func(call localcloud.Call) error {
		if call.Operation == "UpdateItem" {
			cloud.SetFleet(cluster, "STOPPED")
		}
		return nil
	})
	err := table.Set(t.Context(), cluster, fleet.Stopped)
	if history := cloud.FleetHistory(cluster); err != nil || !slices.Equal(history, []string{"RUNNING", "STOPPED"}) {
		t.Errorf("got %v after %v", err, history)
	}
}

func TestSetSurvivesALostAnswer(t *testing.T) {
	cloud, table := newCluster(t)
	cloud.After(localcloud.On("UpdateItem", 1, localcloud.ErrDropped))
	err := table.Set(t.Context(), cluster, fleet.Stopped)
	if history := cloud.FleetHistory(cluster); err != nil || !slices.Equal(history, []string{"RUNNING", "STOP_REQUESTED"}) {
		t.Errorf("got %v after %v", err, history)
	}
}

func TestAFleetWithoutAStatus(t *testing.T) {
	_, table := newCluster(t)
	if got, err := table.Status(t.Context(), "other"); got != fleet.Unknown || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	if err := table.Set(t.Context(), "other", fleet.Stopped); err == nil || !strings.Contains(err.Error(), "head node") {
		t.Errorf("got %v", err)
	}
}

func TestADeniedReadIsNotAnUnknownFleet(t *testing.T) {
	cloud, table := newCluster(t)
	cloud.Before(localcloud.On("GetItem", 0, localcloud.ErrDenied))
	if _, err := table.Status(t.Context(), cluster); !awserr.Denied(err) {
		t.Errorf("got %v", err)
	}
}
