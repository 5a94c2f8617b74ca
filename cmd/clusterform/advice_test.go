package main

import (
	"strings"
	"testing"

	"clusterform/internal/localcloud"
)

const (
	oldAMI, newAMI = "ami-0123456789abcdef1", "ami-0123456789abcdef2"
	loginPool      = "LoginNodes:\n  Pools:\n    - {Name: login, InstanceType: t3.large, Count: 1, Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}}\n"
)

func TestHowToRotateAnAMI(t *testing.T) {
	s := newShell(t).withParent()
	config := s.edited("  Os: alinux2023\n", "  Os: alinux2023\n  CustomAmi: "+oldAMI+"\n") + loginPool
	step := func(oldNew ...string) string {
		config = strings.NewReplacer(oldNew...).Replace(config)
		return config
	}
	s.apply(config).succeeds()
	s.apply(strings.Replace(config, oldAMI, newAMI, 1)).fails("Image.CustomAmi")

	step("- Name: work\n", "- Name: work\n      Image: {CustomAmi: "+newAMI+"}\n", "  SlurmQueues:", "  SlurmSettings: {QueueUpdateStrategy: DRAIN}\n  SlurmQueues:")
	s.run(exitOK, "plan", "--cluster", "hpc", s.write("new.yaml", config))
	s.apply(config).succeeds()
	s.apply(step(" Count: 1,", " Count: 0,")).succeeds()
	s.apply(step(" Count: 0,", " Count: 1, Image: {CustomAmi: "+newAMI+"},")).succeeds()
	s.cloud.MarkMissing(oldAMI)
	s.apply(step("MaxCount: 10", "MaxCount: 20")).succeeds()

	if cluster, _ := s.cloud.Stack("hpc"); len(cluster.Replaced) > 0 || len(s.cloud.FleetHistory("hpc")) > 1 {
		t.Errorf("replaced %v, and the fleet was %v", cluster.Replaced, s.cloud.FleetHistory("hpc"))
	}
}

func TestHowToStopAClusterOverAHoliday(t *testing.T) {
	s := newShell(t).withParent()
	config := s.edited() + loginPool
	if id := s.apply(config).succeeds().Data["headNode.instanceId"]; !strings.HasPrefix(id, "i-") {
		t.Errorf("headNode.instanceId is %q", id)
	}
	s.cloud.AddComputeNodes("hpc", 2)
	s.apply(strings.Replace(config, " Count: 1,", " Count: 0,", 1)).succeeds()
	s.run(exitOK, "fleet", "stop", "hpc", "--yes")
	s.run(exitOK, "fleet", "status", "hpc").prints("STOPPED, with 0 compute nodes")
	s.setHeadNode("stopped")

	s.apply(config).fails("stopped")
	s.run(exitNo, "fleet", "start", "hpc").warns("aws ec2 start-instances")
	s.run(exitNo, "doctor", "hpc").prints("aws ec2 start-instances")
	s.setHeadNode("running")
	s.follow(s.run(exitOK, "doctor", "hpc").prints("fleet is STOPPED").stdout, "clusterform fleet start")
	s.apply(config).succeeds()
	s.run(exitOK, "doctor", "hpc").omits("Note")
}

func TestARefusalsFleetCommandWorks(t *testing.T) {
	s := newShell(t).withParent()
	s.apply(s.edited()).succeeds()
	smaller := s.edited("MaxCount: 10", "MaxCount: 5")
	s.follow(s.apply(smaller).fails().Reason, "clusterform fleet stop", "--yes")
	s.apply(smaller).succeeds()
}

func TestTheStackQuotaFailsACreateAtOnce(t *testing.T) {
	s := newShell(t).withParent()
	s.cloud.SetStackQuota(1)
	s.apply(s.edited()).fails("Limit for stack has been exceeded", "request id", "Service Quotas")
	if calls := s.cloud.Count("CreateStack"); calls != 1 {
		t.Errorf("CreateStack was called %d times", calls)
	}
	s.cloud.SetStackQuota(10)
	s.apply(s.edited()).succeeds()
}

func TestAFailedValidationBeforeDeploymentIsQuoted(t *testing.T) {
	s := newShell(t).withParent()
	const cause = "Unsupported property [Colour]"
	s.cloud.Script(localcloud.Script{Phase: localcloud.Create, Resource: "RoleHeadNode", Invalid: cause, Times: 1})
	s.apply(s.edited()).fails("RoleHeadNode (AWS::IAM::Role)", cause)
	s.cloud.Settle()
	s.run(exitNo, "doctor", "hpc").prints(cause)
	s.cloud.RemoveStack("hpc")

	s.apply(s.edited()).succeeds()
	s.cloud.Script(localcloud.Script{Phase: localcloud.Update, Resource: "LaunchTemplate", Invalid: cause})
	s.apply(s.edited("MaxCount: 10", "MaxCount: 20")).fails("in nested stack", cause)
}
