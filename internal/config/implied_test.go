package config_test

import (
	"strings"
	"testing"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

func implied(t testing.TB, node *document.Node) *document.Node {
	t.Helper()
	cluster, err := decode(node)
	if err != nil {
		t.Fatal(err)
	}
	return cluster.Implied()
}

// at follows a path, taking the first item of each list on the way.
func at(node *document.Node, path string) *document.Node {
	for key := range strings.SplitSeq(strings.ReplaceAll(path, "[0]", ""), ".") {
		if items := node.Elements(); len(items) > 0 {
			node = items[0]
		}
		node = node.Get(key)
	}
	return node
}

func TestImpliedValues(t *testing.T) {
	const (
		leftOut  = ""
		flexible = "ComputeResources: [{Name: r, Instances: [{InstanceType: a}]}]"
		pool     = "LoginNodes: {Pools: [{Name: p, InstanceType: a, Count: 0, Networking: {SubnetIds: [subnet-11111111]}}]}"
	)
	storage := func(keys string) string { return "SharedStorage: [{Name: s, MountDir: /s, StorageType: " + keys + "}]" }
	for _, test := range []struct{ section, keys, path, want string }{
		{"", "", "HeadNode.LocalStorage.RootVolume", "{Size: null, Encrypted: true, VolumeType: gp3, Iops: 3000, Throughput: 125, DeleteOnTermination: true}"},
		{"", "", "HeadNode.Iam", "{InstanceRole: null, InstanceProfile: null, AdditionalIamPolicies: [], S3Access: null}"},
		{"", "", "HeadNode.Dcv", "null"},
		{"", "", "Monitoring.Logs.CloudWatch", "{Enabled: true, RetentionInDays: 180, DeletionPolicy: Retain}"},
		{"", "", resource + ".Efa", "{Enabled: false, GdrSupport: false}"},
		{"", "", resource + ".Instances", leftOut},
		{"", "", queue + ".ComputeSettings.LocalStorage.RootVolume.DeleteOnTermination", leftOut},
		{resource, "Efa: {}", resource + ".Efa.Enabled", "null"},
		{resource, `MaxCount: "3"`, resource + ".MaxCount", "3"},
		{"HeadNode.Networking", `ElasticIp: "True"`, "HeadNode.Networking.ElasticIp", `"True"`},
		{"HeadNode.Networking", "ElasticIp: true", "HeadNode.Networking.ElasticIp", "true"},
		{"HeadNode", "LocalStorage: {RootVolume: {VolumeType: io2}}", "HeadNode.LocalStorage.RootVolume.Iops", "100"},
		{"HeadNode", "CustomActions: {OnNodeStart: {Sequence: [{Script: s}]}}", "HeadNode.CustomActions.OnNodeStart", "{Sequence: [{Script: s, Args: null}]}"},
		{queue, "AllocationStrategy: prioritized", queue + ".AllocationStrategy", leftOut},
		{queue, flexible, queue + ".AllocationStrategy", "lowest-price"},
		{queue, flexible + ", CapacityType: CAPACITY_BLOCK", queue + ".AllocationStrategy", "null"},
		{queue, flexible, resource + ".InstanceType", leftOut},
		{"", pool, "LoginNodes.Pools.Ssh", "{KeyName: null, AllowedIps: 0.0.0.0/0}"},
		{"", storage("Efs"), "SharedStorage.EfsSettings.DeletionPolicy", "Delete"},
		{"", storage("Efs, EbsSettings: {}"), "SharedStorage.EbsSettings", leftOut},
		{"", storage("Ebs, EbsSettings: {VolumeId: vol-11111111}"), "SharedStorage.EbsSettings.DeletionPolicy", "null"},
		{"", storage("FsxLustre"), "SharedStorage.FsxLustreSettings.DeploymentType", "SCRATCH_2"},
		{"", storage("FsxLustre, FsxLustreSettings: {BackupId: backup-11111111}"), "SharedStorage.FsxLustreSettings.DeploymentType", "null"},
	} {
		var want *document.Node
		if test.want != leftOut {
			want = parse(t, test.want)
		}
		if got := at(implied(t, with(t, test.section, test.keys)), test.path); !got.Equal(want) {
			t.Errorf("with {%s}, %s is %s, want %q", test.keys, test.path, got.CompactJSON(), test.want)
		}
	}
}

func TestImpliedShowsWhatWasResolvedAndAdded(t *testing.T) {
	cluster, err := decode(with(t, queue, "ComputeResources: [{Name: r, CapacityReservationTarget: {CapacityReservationId: cr-1}}]"))
	if err != nil {
		t.Fatal(err)
	}
	resolved := cluster.Resolved("us-iso-east-1", func(id string) string { return "type of " + id })
	resolved.Tags = []config.Tag{{Key: "added"}}
	for path, want := range map[string]string{
		resource + ".InstanceType": "type of cr-1", "HeadNode.LocalStorage.RootVolume.Size": "45", "Tags": `[{Key: added, Value: ""}]`,
	} {
		if got := at(resolved.Implied(), path); !got.Equal(parse(t, want)) {
			t.Errorf("%s is %s, want %s", path, got.CompactJSON(), want)
		}
		if got := at(cluster.Implied(), path); got.Kind != document.Null {
			t.Errorf("Resolved changed the original's %s", path)
		}
	}
}
