package template

import (
	"strconv"

	"clusterform/template/cfn"
)

// addVolumes declares a managed volume, or the members of an array. An array is always made of new volumes.
func (c *cluster) addVolumes(m *mount) {
	switch {
	case m.kind == raid:
		for i := range m.config.EBS.RAID.NumberOfVolumes {
			c.addVolume(m, m.logicalID()+"Volume"+strconv.Itoa(i))
		}
	case m.config.Managed():
		c.addVolume(m, m.logicalID())
	}
}

func (c *cluster) addVolume(m *mount, id string) {
	settings := m.config.EBS
	// An array with a VolumeId has no DeletionPolicy by default, which CloudFormation reads as Delete.
	m.manage(c.root.Add(id, "AWS::EC2::Volume", cfn.Map{
		"AvailabilityZone": c.Facts.Subnets[c.Config.HeadNode.Networking.SubnetID].Zone,
		"VolumeType":       settings.VolumeType,
		"Size":             settings.Size,
		"Iops":             settings.IOPS,
		"Throughput":       settings.Throughput,
		"Encrypted":        settings.Encrypted,
		"KmsKeyId":         cfn.Optional(settings.KMSKeyID),
		"SnapshotId":       cfn.Optional(settings.SnapshotID),
		"Tags":             nameTag(m.config.Name),
	})).OnRemoval(settings.DeletionPolicy)
}
