//go:build official

package main

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"clusterform/internal/localcloud"
)

const (
	ebs    = "- {Name: data, MountDir: /data, StorageType: Ebs, EbsSettings: {Size: 50}}\n"
	ownTag = "{Key: project, Value: tides}"
	numTag = `{Key: cost-centre, Value: "007"}`
)

const shared = `
Image: {Os: ubuntu2204}
HeadNode:
  InstanceType: m5.large
  Networking: {SubnetId: subnet-0a1b2c3d}
  LocalStorage: {RootVolume: {Size: 200}}
  CustomActions: {OnNodeConfigured: {Script: "s3://lab/head.sh", Args: [` + password + `]}}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
  - Name: work
    Networking: {SubnetIds: [subnet-0a1b2c3d]}
    ComputeResources: [{Name: cpu, InstanceType: c5.xlarge, MaxCount: 4}]
SharedStorage:
` + ebs + `- {Name: apps, MountDir: /apps, StorageType: Efs}
- {Name: scratch, MountDir: /scratch2, StorageType: FsxLustre, FsxLustreSettings: {StorageCapacity: 1200}}
Tags: [` + ownTag + ", " + numTag + `]
`

// edit returns a config with each text replaced by the next.
func edit(config string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(config)
}

func withMaxCount(config, count string) string {
	return edit(config, "MaxCount: 4", "MaxCount: "+count)
}

func TestSharingClustersWithTheOfficialRelease(t *testing.T) {
	withEachRelease(t, func(t *testing.T, ours function, api *officialAPI) {
		for name, play := range map[string]func(*scene){
			"its CLI reads our cluster":                       describeOurCluster,
			"it cannot replace our head node":                 updateOurCluster,
			"its cluster is adopted, updated and released":    adoptAndRelease,
			"its custom resource's tags are kept":             adoptWithTags,
			"a cluster is created, updated and deleted by it": liveThroughTheAPI,
		} {
			t.Run(name, func(t *testing.T) { play(newScene(t, ours, api, config{})) })
		}
	})
}

func describeOurCluster(s *scene) {
	attributes := s.succeed("Create", shared, nil)
	described := s.describe()
	for _, name := range strings.Fields("clusterName clusterStatus cloudformationStackArn computeFleetStatus region version headNode.instanceId") {
		if got := described.Get(strings.Split(name, ".")...).Scalar(); got == "" || got != attributes[name] {
			s.Errorf("%s is %q, and our attribute %q", name, got, attributes[name])
		}
	}
	text := string(described.CompactJSON())
	for _, want := range []string{`"clusterStatus":"CREATE_COMPLETE"`, `"ocean"`, "/configs/cluster-config.yaml"} {
		if !strings.Contains(text, want) {
			s.Errorf("no %s in %s", want, text)
		}
	}
}

func updateOurCluster(s *scene) {
	s.succeed("Create", shared, nil)
	before := s.cluster()
	s.callAPI(http.MethodPut, withMaxCount(shared, "8"), "UPDATE_IN_PROGRESS")
	if after := s.cluster(); after.Status != "UPDATE_ROLLBACK_COMPLETE" || len(after.Replaced) > 0 {
		s.Errorf("under our stack policy its update ends in %s, and replaces %q", after.Status, after.Replaced)
	}
	s.wantIntact(before)
	s.succeed("Update", withMaxCount(shared, "6"), nil)
	s.refuse(withMaxCount(shared, "8"), props{"ApiUrl": s.apiURL}, "built-in")
}

// adopt returns the stack as the official release made it.
func (s *scene) adopt(deployed, given string) localcloud.Stack {
	s.Helper()
	s.callAPI(http.MethodPost, deployed, "CREATE_IN_PROGRESS")
	// An adopted cluster keeps its own release.
	delete(s.common, "Version")
	s.common["AdoptExisting"] = "true"
	s.succeed("Create", given, nil)
	s.wantCalls("UpdateStack", 0)
	return s.cluster()
}

// wantIntact lets only the wait condition and its handle go, and nothing change that holds data or runs cleanup.
func (s *scene) wantIntact(before localcloud.Stack) {
	s.Helper()
	kept := strings.Fields(`AWS::EC2::Instance AWS::EC2::Volume AWS::EC2::NetworkInterface AWS::EFS:: AWS::FSx:: AWS::Lambda::Function
		AWS::Logs::LogGroup AWS::DynamoDB:: AWS::Route53:: AWS::CloudFormation::CustomResource`)
	after := s.cluster()
	for name, old := range before.Resources {
		now, present := after.Resources[name]
		if !present && !strings.Contains(name, "WaitCondition") {
			s.Errorf("%s is gone", name)
		}
		if name == "HeadNodeLaunchTemplate" || slices.ContainsFunc(kept, func(kind string) bool { return strings.HasPrefix(old.Type, kind) }) {
			want, got := propertiesOf(old), propertiesOf(now)
			if !maps.Equal(want, got) {
				s.Errorf("%s has changed: %q", name, want.differences(got))
			}
		}
	}
}

func propertiesOf(resource localcloud.Resource) snapshot {
	data, _ := resource.Properties["LaunchTemplateData"].(map[string]any)
	values := snapshot{}
	values.addProperty("", resource.Properties)
	values.addProperty("UserData", data["UserData"])
	return values
}

func adoptAndRelease(s *scene) {
	before := s.adopt(shared, shared)
	reworded := edit(shared, "Size: 200", `Size: "200"`, ownTag, numTag, numTag, ownTag)
	for _, count := range []string{"8", "12"} {
		s.succeed("Update", withMaxCount(reworded, count), nil)
		s.wantIntact(before)
	}
	s.wantCalls("UpdateStack", 2)
	if got := s.cluster().Tags; !maps.Equal(got, before.Tags) {
		s.Errorf("the tags are %v, want %v", got, before.Tags)
	}
	s.refuse(edit(withMaxCount(shared, "12"), "Size: 200", "Size: 300"), props{"ForceUpdate": "true"}, "RootVolume.Size")

	s.succeed("Delete", withMaxCount(reworded, "12"), nil)
	s.wantCalls("DeleteStack", 0)
	if status := s.describe().Get("clusterStatus").Scalar(); status != "UPDATE_COMPLETE" || strings.Contains(s.cluster().Policy, "Deny") {
		s.Errorf("the released cluster is %s, with the stack policy %s", status, s.cluster().Policy)
	}
}

func adoptWithTags(s *scene) {
	tagged := edit(shared, numTag, numTag+", {Key: old-team, Value: land}, {Key: 'parallelcluster:custom_resource', Value: cluster}")
	before := s.adopt(tagged, shared)
	s.succeed("Update", withMaxCount(shared, "8"), nil)
	s.wantIntact(before)
	if got := s.cluster().Tags; got["old-team"] != "land" || got["parallelcluster:custom_resource"] != "cluster" {
		s.Errorf("the tags are %v", got)
	}

	s.succeed("Delete", withMaxCount(shared, "8"), nil)
	// Our wait condition may be named after a second that is still to come.
	time.Sleep(2 * time.Second)
	s.callAPI(http.MethodPut, withMaxCount(tagged, "9"), "UPDATE_IN_PROGRESS")
	const launchTemplate = "HeadNodeLaunchTemplate"
	after := s.cluster()
	if after.Status != "UPDATE_COMPLETE" || !maps.Equal(propertiesOf(after.Resources[launchTemplate]), propertiesOf(before.Resources[launchTemplate])) {
		s.Errorf("the official release's own update ends in %s, or replaces the head node", after.Status)
	}
}

func liveThroughTheAPI(s *scene) {
	s.common["ApiUrl"] = s.apiURL
	if status := s.succeed("Create", shared, nil)["clusterStatus"]; status != "CREATE_COMPLETE" || s.cluster().Tags["team"] != "ocean" {
		s.Errorf("the cluster is %s, with the tags %v", status, s.cluster().Tags)
	}

	s.SetTags(parentName, nil)
	quoted := edit(shared, "Size: 200", `Size: "200"`)
	s.succeed("Update", quoted, nil)
	s.wantCalls("UpdateStack", 0)

	resized, stop := edit(quoted, "c5.xlarge", "c5.2xlarge"), props{"StopFleetForUpdate": "true"}
	s.refuse(resized, nil, "ComputeResources[cpu].InstanceType", "StopFleetForUpdate")
	s.succeed("Update", resized, stop)
	s.wantCalls("UpdateStack", 1)

	s.refuse(edit(resized, `"200"`, "300"), stop, "RootVolume.Size", "200", "300")
	s.refuse(edit(resized, password, "other"), nil, "Args", "(hidden)")
	s.refuse(edit(resized, "  LocalStorage", "  Ssh: {KeyName: new}\n  LocalStorage"), nil, "HeadNode.Ssh.KeyName", "head node")
	s.refuse(edit(resized, ebs, ""), stop, "data", "AllowStorageDeletion")
	s.refuse(edit(resized, "MaxCount", "MaxCont"), nil, "Scheduling.SlurmQueues[0].ComputeResources[0].MaxCont")
	if got, want := strings.Join(s.FleetHistory(clusterName), " "), "RUNNING STOP_REQUESTED STOPPING STOPPED START_REQUESTED STARTING RUNNING"; got != want {
		s.Errorf("the fleet was %s, want %s", got, want)
	}

	s.succeed("Delete", resized, nil)
	if status := s.cluster().Status; status != "DELETE_COMPLETE" {
		s.Errorf("the cluster is %s", status)
	}
}
