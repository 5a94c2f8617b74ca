package randomconfig

import (
	"fmt"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

// sharedStorage has at most one managed EFS, Lustre and RAID entry, which is ParallelCluster's limit.
func (m *mixer) sharedStorage() []any {
	type kind struct {
		name, storageType string
		settings          *document.Node
	}
	kinds := []kind{
		{"volume", config.EBS, m.ebs()},
		{"spare", config.EBS, m.ebs()},
		{"array", config.EBS, extend(m.ebs(), "Raid", section("Type", m.between(0, 1), "NumberOfVolumes", m.maybe(0.5, m.between(2, 5))))},
		{"disk", config.EBS, section("VolumeId", m.id("vol"))},
		{"files", config.EFS, m.efs()},
		{"apps", config.EFS, m.existingEFS()},
		{"archive", config.EFS, m.existingEFS()},
		{"project", config.FSxLustre, section("FileSystemId", m.id("fs"))},
		{"zfs", config.FSxOpenZFS, section("VolumeId", m.id("fsvol"))},
		{"ontap", config.FSxONTAP, section("VolumeId", m.id("fsvol"))},
		{"cache", config.FileCache, section("FileCacheId", m.id("fc"))},
	}
	if m.oneSubnet {
		// Three times as likely as the others, since it has the most settings.
		lustre := kind{"lustre", config.FSxLustre, m.lustre()}
		kinds = append(kinds, lustre, lustre, lustre)
	}
	var entries []any
	taken := map[string]bool{}
	for _, choice := range some(m, 6, kinds...) {
		k := choice.(kind)
		if taken[k.name] {
			continue
		}
		directory := pick(m, "/"+k.name, "/mnt/"+k.name, k.name)
		if len(entries) == 0 && m.chance(0.1) {
			directory = "/home"
		}
		taken[k.name] = true
		entries = append(entries, section("Name", k.name, "MountDir", directory, "StorageType", k.storageType, k.storageType+"Settings", k.settings))
	}
	return entries
}

func (m *mixer) kmsKey() string { return m.arn("kms", "key/11111111-2222-3333-4444-555555555555") }

func (m *mixer) ebs() *document.Node {
	volumeType := pick(m, "gp3", "gp3", "gp2", "io1", "io2", "st1", "sc1", "standard")
	volume := extend(m.volume(volumeType),
		"Size", when(volumeType == "st1" || volumeType == "sc1" || m.chance(0.6), pick(m, 500, 1000)),
		"SnapshotId", m.maybe(0.2, m.id("snap")),
		"DeletionPolicy", m.maybe(0.5, pick(m, config.Delete, config.Retain, config.Snapshot)),
	)
	if m.chance(0.2) {
		extend(volume, "Encrypted", true, "KmsKeyId", m.kmsKey())
	}
	return volume
}

func (m *mixer) efsMount() *document.Node {
	inTransit := m.chance(0.4)
	return section("EncryptionInTransit", when(inTransit, true), "IamAuthorization", when(inTransit, m.flag(0.6)))
}

func (m *mixer) efs() *document.Node {
	encrypted, provisioned := m.chance(0.4), m.chance(0.3)
	return extend(m.efsMount(),
		"Encrypted", when(encrypted, true),
		"KmsKeyId", when(encrypted, m.maybe(0.5, m.kmsKey())),
		"PerformanceMode", m.maybe(0.3, pick(m, "generalPurpose", "maxIO")),
		"ThroughputMode", when(provisioned, "provisioned"),
		"ProvisionedThroughput", when(provisioned, m.between(1, 1024)),
		"DeletionPolicy", m.maybe(0.5, pick(m, config.Delete, config.Retain)),
	)
}

func (m *mixer) existingEFS() *document.Node {
	mount := m.efsMount()
	return extend(mount,
		"FileSystemId", m.id("fs"),
		"AccessPointId", when(mount.Get("EncryptionInTransit") != nil, m.maybe(0.5, m.id("fsap"))),
	)
}

func (m *mixer) lustre() *document.Node {
	scratch := section("StorageCapacity", 1200, "DeploymentType", m.maybe(0.5, pick(m, "SCRATCH_1", "SCRATCH_2")))
	if m.chance(0.5) {
		extend(scratch,
			"ImportPath", "s3://mix-data",
			"ExportPath", m.maybe(0.5, "s3://mix-data/export"),
			"ImportedFileChunkSize", m.maybe(0.5, 2048),
			"AutoImportPolicy", m.maybe(0.5, pick(m, "NEW", "NEW_CHANGED", "NEW_CHANGED_DELETED")),
		)
	}
	spinning := section(
		"StorageCapacity", 6000, "DeploymentType", "PERSISTENT_1", "StorageType", "HDD", "PerUnitStorageThroughput", 12,
		"DriveCacheType", m.maybe(0.5, "READ"),
	)
	backedUp := section(
		"StorageCapacity", 2400, "DeploymentType", "PERSISTENT_1", "StorageType", m.maybe(0.5, "SSD"), "PerUnitStorageThroughput", 100,
		"AutomaticBackupRetentionDays", m.between(1, 35),
		"DailyAutomaticBackupStartTime", m.maybe(0.5, "12:30"),
		"CopyTagsToBackups", m.flag(0.5),
		"KmsKeyId", m.maybe(0.4, m.kmsKey()),
	)
	linked := section(
		"StorageCapacity", 1200, "DeploymentType", "PERSISTENT_2", "PerUnitStorageThroughput", 250,
		"DataRepositoryAssociations", several(m.between(1, 3), m.association),
	)
	return extend(pick(m, scratch, spinning, backedUp, linked, section("BackupId", m.id("backup"))),
		"DataCompressionType", m.maybe(0.3, "LZ4"),
		"WeeklyMaintenanceStartTime", m.maybe(0.3, "7:03:15"),
		"DeletionPolicy", m.maybe(0.5, pick(m, config.Delete, config.Retain)),
	)
}

func (m *mixer) association(i int) any {
	events := func() any { return m.maybe(0.5, some(m, 3, "NEW", "CHANGED", "DELETED")) }
	return section(
		"Name", fmt.Sprint("link", i),
		"DataRepositoryPath", fmt.Sprint("s3://mix-data/set", i),
		"FileSystemPath", fmt.Sprint("/set", i),
		"BatchImportMetaDataOnCreate", m.flag(0.4),
		"ImportedFileChunkSize", m.maybe(0.3, 4096),
		"AutoExportPolicy", events(),
		"AutoImportPolicy", events(),
	)
}
