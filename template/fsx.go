package template

import (
	"cmp"

	"clusterform/internal/config"
	"clusterform/template/cfn"
)

const lustreVersion = "2.15"

// fsxAddress is what a node needs to mount an FSx file system, volume or cache.
type fsxAddress struct {
	fileSystemType string
	// dnsName is empty for a managed file system. The node works it out from the id.
	dnsName string
	// mountName is Lustre's.
	mountName any
	// path and parent are those of a volume in its file system.
	path, parent string
}

func (c *cluster) addFSx(m *mount) {
	id := m.config.ExistingID()
	volume := c.Facts.FsxVolumes[id]
	switch m.config.StorageType {
	case config.FSxONTAP:
		machine := c.Facts.StorageMachines[volume.StorageMachine]
		m.fsx = fsxAddress{fileSystemType: "ONTAP", dnsName: machine.DNSName, path: volume.JunctionPath, parent: volume.FileSystem}
	case config.FSxOpenZFS:
		parent := c.Facts.FileSystems[volume.FileSystem]
		m.fsx = fsxAddress{fileSystemType: "OPENZFS", dnsName: parent.DNSName, path: volume.VolumePath, parent: volume.FileSystem}
	case config.FileCache:
		cache := c.Facts.FileCaches[id]
		m.fsx = fsxAddress{fileSystemType: "FILECACHE", dnsName: cache.DNSName, mountName: cache.MountName}
	default:
		existing := c.Facts.FileSystems[id]
		m.fsx = fsxAddress{fileSystemType: "LUSTRE", dnsName: existing.DNSName, mountName: existing.MountName}
		if m.config.Managed() {
			m.fsx.mountName = c.addLustre(m).Attr("LustreMountName")
		}
	}
}

func (c *cluster) addLustre(m *mount) *cfn.Resource {
	settings := m.config.Lustre
	group, rules := c.addStorageGroup(m, lustrePort)
	fileSystem := m.manage(c.root.Add(m.logicalID(), "AWS::FSx::FileSystem", cfn.Map{
		"FileSystemType":      "LUSTRE",
		"StorageCapacity":     settings.StorageCapacity,
		"StorageType":         cfn.Optional(settings.StorageType),
		"BackupId":            cfn.Optional(settings.BackupID),
		"KmsKeyId":            cfn.Optional(settings.KMSKeyID),
		"LustreConfiguration": lustreConfiguration(settings),
		"SubnetIds":           c.computeSubnets()[:1],
		"SecurityGroupIds":    []any{group.Ref()},
		"Tags":                nameTag(m.config.Name),
	}))
	if settings.BackupID == "" {
		fileSystem.Properties["FileSystemTypeVersion"] = lustreVersion
	}
	// Another subnet would mean a new, empty file system.
	c.deployed.keep(fileSystem, "SubnetIds")
	for _, association := range settings.DataRepositoryAssociations {
		c.addRepositoryAssociation(fileSystem, association)
	}
	// FSx checks at creation that the group lets Lustre's traffic through.
	return fileSystem.DependsOn(rules...)
}

func lustreConfiguration(settings *config.LustreSettings) cfn.Map {
	lustre := cfn.Map{
		"DeploymentType":                cfn.Optional(settings.DeploymentType),
		"PerUnitStorageThroughput":      settings.PerUnitStorageThroughput,
		"DataCompressionType":           cfn.Optional(settings.DataCompressionType),
		"ImportPath":                    cfn.Optional(settings.ImportPath),
		"ExportPath":                    cfn.Optional(settings.ExportPath),
		"AutoImportPolicy":              cfn.Optional(settings.AutoImportPolicy),
		"ImportedFileChunkSize":         settings.ImportedFileChunkSize,
		"WeeklyMaintenanceStartTime":    cfn.Optional(settings.WeeklyMaintenanceStartTime),
		"DailyAutomaticBackupStartTime": cfn.Optional(settings.DailyAutomaticBackupStartTime),
		"AutomaticBackupRetentionDays":  settings.AutomaticBackupRetentionDays,
		"CopyTagsToBackups":             settings.CopyTagsToBackups,
	}
	// FSx requires this for hard disks and refuses it for SSDs.
	if settings.StorageType == "HDD" {
		lustre["DriveCacheType"] = cmp.Or(settings.DriveCacheType, "NONE")
	}
	return lustre
}

func (c *cluster) addRepositoryAssociation(fileSystem *cfn.Resource, association config.DataRepositoryAssociation) {
	properties := cfn.Map{
		"FileSystemId":                fileSystem.Ref(),
		"FileSystemPath":              association.FileSystemPath,
		"DataRepositoryPath":          association.DataRepositoryPath,
		"BatchImportMetaDataOnCreate": association.BatchImportMetaDataOnCreate,
		"ImportedFileChunkSize":       association.ImportedFileChunkSize,
		"Tags":                        nameTag(association.Name),
	}
	if imports, exports := events(association.AutoImportPolicy), events(association.AutoExportPolicy); imports != nil || exports != nil {
		properties["S3"] = cfn.Map{"AutoImportPolicy": imports, "AutoExportPolicy": exports}
	}
	c.root.Add(cfn.LogicalID(association.Name+idSuffix(association.Name)), "AWS::FSx::DataRepositoryAssociation", properties)
}

func events(names []string) cfn.Map {
	if len(names) == 0 {
		return nil
	}
	return cfn.Map{"Events": names}
}
