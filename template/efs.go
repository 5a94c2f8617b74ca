package template

import "clusterform/template/cfn"

func (c *cluster) addEFS(m *mount) {
	if !m.config.Managed() {
		return
	}
	settings := m.config.EFS
	fileSystem := m.manage(c.root.Add(m.logicalID(), "AWS::EFS::FileSystem", cfn.Map{
		"Encrypted":                    settings.Encrypted,
		"KmsKeyId":                     cfn.Optional(settings.KMSKeyID),
		"PerformanceMode":              settings.PerformanceMode,
		"ThroughputMode":               settings.ThroughputMode,
		"ProvisionedThroughputInMibps": settings.ProvisionedThroughput,
		"FileSystemTags":               nameTag(m.config.Name),
	}))
	group, _ := c.addStorageGroup(m, nfsPort)
	for _, subnet := range append(c.computeSubnets(), c.Config.HeadNode.Networking.SubnetID) {
		// A subnet has no zone if it was deleted, and an unchanged queue still names it.
		zone := c.Facts.Subnets[subnet].Zone
		id := cfn.LogicalID(fileSystem.ID + "MT" + zone)
		if zone == "" || c.root.Resource(id) != nil {
			continue
		}
		target := c.root.Add(id, "AWS::EFS::MountTarget", cfn.Map{
			"FileSystemId": fileSystem.Ref(), "SubnetId": subnet, "SecurityGroups": []any{group.Ref()},
		}).OnRemoval(settings.DeletionPolicy)
		// A zone has room for one mount target, so CloudFormation cannot move it to another subnet.
		c.deployed.keep(target, "SubnetId")
	}
}

// authorizedEFS returns the ARNs of the file systems that nodes mount with their IAM role.
func (all mounts) authorizedEFS() (arns []any) {
	for _, m := range all.of(efs) {
		if m.config.EFS.IAMAuthorization {
			arns = append(arns, cfn.ARN("elasticfilesystem", "file-system/", m.ids[0]))
		}
	}
	return arns
}
