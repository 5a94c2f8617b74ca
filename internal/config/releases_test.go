package config_test

import (
	"strings"
	"testing"

	"clusterform/internal/config"
	"clusterform/internal/release"
)

func TestWhatBelongsToAnotherReleaseIsRefusedByName(t *testing.T) {
	const (
		pool    = "LoginNodes: {Pools: [{Name: p, InstanceType: t3.large, Count: 1, Networking: {SubnetIds: [subnet-11111111]}, Ssh: {KeyName: k}}]}"
		backups = "SharedStorage: [{Name: s, MountDir: /s, StorageType: FsxLustre, FsxLustreSettings: {AutomaticBackupRetentionDays: 90}}]"
	)
	for _, test := range []struct{ section, keys, accepted, refused, message string }{
		{resource, "LaunchTemplateOverrides: {LaunchTemplateId: lt-1, Version: 1}", "3.15.0", "3.14.2", "3.15.0 added it"},
		{"", "DevSettings: {Timeouts: {ComputeInstanceInfoTimeout: 5}}", "3.16.1", "3.14.0", "3.16.0 added it"},
		{"", backups, "3.16.0", "3.15.1", "must be from 0 to 35: ParallelCluster 3.16.0 added it"},
		{"", pool, "3.14.2", "3.16.1", "3.15.0 removed it"},
		{"", "DevSettings: {AwsBatchCliPackage: x}", "3.15.1", "3.16.0", "3.16.0 removed it"},
		{"Image", "Os: alinux2", "3.15.1", "3.16.1", `not "alinux2": ParallelCluster 3.16.0 removed it`},
		{"Scheduling", "Scheduler: awsbatch", "", "3.16.1", "3.16.0 removed it"},
		{"Scheduling", "AwsBatchQueues: []", "", "3.16.1", "3.16.0 removed it"},
	} {
		node := with(t, test.section, test.keys)
		if _, err := config.DecodeFor(release.Nearest(test.accepted), node); err != nil && test.accepted != "" {
			t.Errorf("%s refuses %s: %v", test.accepted, test.keys, err)
		}
		_, err := config.DecodeFor(release.Nearest(test.refused), node)
		if err == nil || !strings.Contains(err.Error(), test.message+", and this config is read as "+test.refused) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s on %s: got %v, want one problem that says %q", test.keys, test.refused, err, test.message)
		}
	}
}

func TestAValueOfNoReleaseNamesNone(t *testing.T) {
	if text := problemsOf(t, with(t, "Image", "Os: centos7")).Error(); strings.Contains(text, "ParallelCluster") {
		t.Errorf("got %s", text)
	}
}

func TestRestoreKnowsTheKeysOfEveryRelease(t *testing.T) {
	given := with(t, resource, `LaunchTemplateOverrides: {LaunchTemplateId: "1", Version: "2"}`)
	if got := at(config.Restore(given), resource+".LaunchTemplateOverrides"); !got.Equal(parse(t, `{LaunchTemplateId: "1", Version: 2}`)) {
		t.Errorf("got %s", got.CompactJSON())
	}
}

func TestAnArrayIsManagedWhateverVolumeIdSays(t *testing.T) {
	cluster, err := decode(with(t, "", "SharedStorage: [{Name: s, MountDir: /s, StorageType: Ebs, EbsSettings: {VolumeId: vol-11111111, Raid: {Type: 0}}}]"))
	if err != nil {
		t.Fatal(err)
	}
	if array := cluster.SharedStorage[0]; !array.Managed() || array.DeletionPolicy() != config.Delete {
		t.Errorf("managed: %t, with the policy %q", array.Managed(), array.DeletionPolicy())
	}
}
