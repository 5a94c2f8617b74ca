package main

import (
	"slices"
	"testing"
	"time"

	"clusterform/internal/localcloud"
)

func fleetArgs(verb string, more ...string) []string {
	return append([]string{"fleet", verb, "hpc", "--poll-interval", "5ms"}, more...)
}

func (s *shell) addCluster(template string) {
	s.cloud.AddStack(localcloud.StackSpec{Name: "hpc", Template: template, Tags: map[string]string{"parallelcluster:version": "3.14.2"}})
}

func TestFleetStopAsksThenWaits(t *testing.T) {
	s := newShell(t).withCloud()
	s.addCluster("")
	s.cloud.AddComputeNodes("hpc", 3)
	s.cloud.SetFleetDelay(50 * time.Millisecond)
	s.run(exitMisuse, fleetArgs("stop")...).warns("3 compute nodes", "--yes")
	s.wantNoChange()

	// A transient error does not end the wait.
	s.cloud.After(func(call localcloud.Call) error {
		if call.Operation == "UpdateItem" {
			s.cloud.Before(localcloud.On("GetItem", 3, localcloud.ErrDropped))
		}
		return nil
	})
	s.run(exitOK, fleetArgs("stop", "--yes", "--output", "json")...).warns("STOP_REQUESTED").prints(`"fleetStatus": "STOPPED"`, `"computeNodes": 0`, `"since"`)
	s.run(exitOK, fleetArgs("stop")...).prints("STOPPED")
	if got := s.cloud.FleetHistory("hpc"); !slices.Equal(got, []string{"RUNNING", "STOP_REQUESTED", "STOPPING", "STOPPED"}) {
		t.Errorf("the fleet was %v", got)
	}
}

func TestFleetReportsNoSuccessThatItHasNotSeen(t *testing.T) {
	s := newShell(t).withCloud()
	s.addCluster("")
	s.cloud.SetFleetDelay(localcloud.Forever)
	s.run(exitUnknown, fleetArgs("stop", "--yes", "--timeout", "100ms")...).warns("stopped waiting", "clusterstatusmgtd")

	s.cloud.After(func(call localcloud.Call) error {
		if call.Operation == "UpdateItem" {
			s.cloud.SetFleet("hpc", "PROTECTED")
		}
		return nil
	})
	s.run(exitNo, fleetArgs("start")...).warns("now PROTECTED", "clusterform doctor hpc")
}

func TestFleetDoesNotStartDuringAnUpdate(t *testing.T) {
	s := newShell(t).withCloud()
	s.addCluster("")
	s.cloud.SetFleet("hpc", "STOPPED")
	s.cloud.SetStatus("hpc", "UPDATE_IN_PROGRESS", "")
	s.run(exitNo, fleetArgs("start")...).warns("UPDATE_IN_PROGRESS")
	s.run(exitMisuse, "fleet", "restart", "hpc").warns("status, stop or start")
	s.wantNoChange()
}

func TestFleetOfAnAWSBatchCluster(t *testing.T) {
	s := newShell(t).withCloud()
	s.addCluster(`{"Resources": {"HeadNode": {"Type": "AWS::EC2::Instance"}}, "Outputs": {"BatchComputeEnvironmentArn": {"Value": "arn:environment"}}}`)
	s.run(exitOK, "fleet", "status", "hpc").prints("describe-compute-environments --compute-environments arn:environment")
	s.run(exitNo, fleetArgs("stop", "--yes")...).warns("update-compute-environment --compute-environment arn:environment --state DISABLED")
	s.run(exitOK, "list").prints("AWS_BATCH")
	s.run(exitOK, "doctor", "hpc").prints("AWS Batch")
	s.wantNoChange()
}
