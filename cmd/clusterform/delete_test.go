package main

import (
	"testing"

	"clusterform/internal/cluster/tags"
	"clusterform/internal/localcloud"
)

func deleteArgs(more ...string) []string {
	return append([]string{"delete", "hpc", "--poll-interval", "5ms"}, more...)
}

func (s *shell) wantDeleted() {
	s.Helper()
	if stack, _ := s.cloud.Stack("hpc"); stack.Status != "DELETE_COMPLETE" {
		s.Errorf("the stack is %s", stack.Status)
	}
}

func TestDeleteShowsProgressAndLeavesNoNode(t *testing.T) {
	s := newShell(t).withCloud()
	s.deploy(s.edited()+storage, nil)
	s.cloud.AddComputeNodes("hpc", 2)
	s.run(exitOK, deleteArgs("--yes")...).prints("hpc is deleted").warns("erases the shared storage data", "DELETE_COMPLETE", "HeadNode")
	s.wantDeleted()
	for _, instance := range s.cloud.Instances() {
		if instance.State == "running" {
			t.Errorf("%s still runs", instance.ID)
		}
	}
}

func TestDeleteWithoutATerminalNeedsYes(t *testing.T) {
	s := newShell(t).withCloud()
	s.deploy(s.edited(), nil)
	s.stdin = "y\n"
	s.run(exitMisuse, deleteArgs()...).warns("--yes")
	s.wantNoChange()
}

func TestDeleteTouchesOnlyClusters(t *testing.T) {
	s := newShell(t).withCloud()
	s.run(exitNo, deleteArgs("--yes")...).warns("no cluster hpc")
	s.cloud.AddStack(localcloud.StackSpec{Name: "hpc"})
	s.run(exitNo, deleteArgs("--yes", "--force")...).warns("not a cluster")
	s.wantNoChange()
}

func TestDeleteWarnsOfAParent(t *testing.T) {
	s := newShell(t).withCloud()
	creator := s.cloud.AddStack(localcloud.StackSpec{Name: "creator"})
	id := s.deploy(s.edited(), tags.Owner{Parent: creator, Resource: "Cluster"}.Tags(nil, "create"))
	s.run(exitMisuse, deleteArgs()...).warns("Cluster of the parent stack creator")

	s.cloud.RemoveStack("creator")
	s.run(exitMisuse, deleteArgs()...).omits("parent stack")

	s.cloud.AddStack(localcloud.StackSpec{Name: "adopter"})
	s.cloud.SetResource("adopter", "Adopted", "Custom::ParallelCluster", id)
	s.run(exitMisuse, deleteArgs()...).warns("Adopted of the parent stack adopter")
}

func TestDeleteNamesABlockerAndForceClearsIt(t *testing.T) {
	s := newShell(t).withCloud()
	s.deploy(s.edited(), nil)
	cluster, _ := s.cloud.Stack("hpc")
	const policy = "arn:aws:iam::aws:policy/ReadOnlyAccess"
	s.cloud.AttachPolicy(cluster.Resources["RoleHeadNode"].PhysicalID, policy)

	s.run(exitNo, deleteArgs("--yes")...).prints("not deleted", policy, "--force")
	s.run(exitNo, "doctor", "hpc").prints("DELETE_FAILED", "detach-role-policy")
	s.run(exitOK, deleteArgs("--yes", "--force", "--output", "json")...).prints(`"deleted": true`, `"leftBehind": []`)
	s.wantDeleted()
}

func TestForcedDeleteListsWhatItLeaves(t *testing.T) {
	s := newShell(t).withCloud()
	s.deploy(s.edited(), nil)
	s.cloud.Script(localcloud.Script{Phase: localcloud.Delete, Resource: "ComputeSecurityGroup", Fail: "refused for good"})
	s.run(exitOK, deleteArgs("--yes", "--force")...).prints("Left behind:", "ComputeSecurityGroup")
}

func TestForceNeverLiftsTerminationProtection(t *testing.T) {
	s := newShell(t).withCloud()
	s.deploy(s.edited(), nil)
	s.cloud.Protect("hpc", true)
	s.run(exitNo, deleteArgs("--yes", "--force")...).prints("termination protection")
	s.wantNoChange()
}

func TestDeleteStopsWaiting(t *testing.T) {
	s := newShell(t).withCloud()
	s.deploy(s.edited(), nil)
	s.cloud.Script(localcloud.Script{Phase: localcloud.Delete, Resource: "HeadNode", Stall: localcloud.Forever})
	s.run(exitUnknown, deleteArgs("--yes", "--timeout", "300ms")...).warns("stopped waiting", "clusterform doctor hpc")
}

func TestDeleteTerminatesTheNodesOfAStackThatIsGone(t *testing.T) {
	s := newShell(t).withCloud()
	s.deploy(s.edited(), nil)
	s.cloud.AddComputeNodes("hpc", 3)
	other := s.cloud.AddInstance(localcloud.Instance{Tags: map[string]string{"parallelcluster:cluster-name": "hpc2", "parallelcluster:node-type": "Compute"}})
	s.cloud.RemoveStack("hpc")

	s.run(exitMisuse, deleteArgs()...).warns("3 compute nodes", "--yes")
	s.run(exitNo, "delete", "hpc*", "--yes").warns("no cluster")
	s.wantNoChange()
	s.run(exitOK, deleteArgs("--yes")...).prints("hpc is deleted")
	for _, instance := range s.cloud.Instances() {
		if running := instance.State == "running"; running != (instance.ID == other) {
			t.Errorf("%s is %s", instance.ID, instance.State)
		}
	}
}
