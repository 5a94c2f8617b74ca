package main

import (
	"testing"

	"clusterform/internal/localcloud"
)

func TestDoctorFindsNothingInAHealthyCluster(t *testing.T) {
	s := newShell(t).withCloud()
	s.deploy(s.edited(), nil)
	s.run(exitOK, "doctor", "hpc").prints("CREATE_COMPLETE", "healthy")
	s.run(exitOK, "doctor", "hpc", "--output", "json").prints(`"healthy": true`, `"problems": []`)
}

func TestDoctorGivesTheCauseAndTheCommand(t *testing.T) {
	s := newShell(t).withCloud()
	s.cloud.Script(localcloud.Script{Phase: localcloud.Create, Resource: "HeadNodeWaitCondition", Fail: "setup.sh s3cret-word failed"})
	s.deploy(s.edited("  Ssh:", "  CustomActions: {OnNodeStart: {Script: 's3://scripts/setup.sh', Args: [s3cret-word]}}\n  Ssh:"), nil)
	s.run(exitNo, "doctor", "hpc").prints("ROLLBACK_COMPLETE", "setup.sh (hidden) failed", "delete").omits("s3cret")
	s.wantNoChange()
}

func TestDoctorNeedsACluster(t *testing.T) {
	s := newShell(t).withCloud()
	s.cloud.AddStack(localcloud.StackSpec{Name: "network"})
	s.run(exitNo, "doctor", "network").warns("not a cluster")
	s.cloud.Before(localcloud.On("DescribeStacks", 0, localcloud.ErrDenied))
	s.run(exitUnknown, "doctor", "hpc").warns("cloudformation:DescribeStacks")
}
