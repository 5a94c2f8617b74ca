package validate

import (
	"slices"

	"clusterform/internal/config"
)

// crossZoneCost ends the findings about storage that nodes reach from another zone.
const crossZoneCost = "that adds latency and data transfer charges; keep them in one Availability Zone if that matters"

func volumeHoldsSnapshot(p *probe) {
	for _, storage := range storages(p.Config, config.EBS) {
		ebs := storage.EBS
		if ebs.SnapshotID == "" {
			continue
		}
		snapshot, err := p.aws.Snapshot(ebs.SnapshotID)
		if !p.found(ebs.Path("SnapshotId"), err) {
			continue
		}
		if ebs.Size < snapshot.Size {
			p.fail(ebs.Path("Size"), "snapshot %s does not fit in %d GiB: give %d or more", ebs.SnapshotID, ebs.Size, snapshot.Size)
		} else if ebs.Size > snapshot.Size {
			p.warn(ebs.Path("Size"), "the file system in %s will fill %d of the %d GiB: extend it on the head node to use the rest", ebs.SnapshotID, snapshot.Size, ebs.Size)
		}
		if snapshot.State != "completed" {
			p.warn(ebs.Path("SnapshotId"), "%s is %s: let it complete first", ebs.SnapshotID, snapshot.State)
		}
	}
}

func volumeIsFree(p *probe) {
	for _, storage := range storages(p.Config, config.EBS) {
		for _, id := range existingID(storage) {
			volume, err := p.aws.Volume(id.value)
			if !p.found(id.path, err) || volume.State == "available" {
				continue
			}
			if headNode, known := p.deployedID(id.path, "HeadNode"); known && !slices.Contains(volume.Instances, headNode) {
				p.fail(id.path, "%s is %s: detach it, or wait until it is available", id.value, volume.State)
			}
		}
	}
}

func volumeZones(p *probe) {
	head, known := p.headNodeSubnet()
	if !known {
		return
	}
	for _, storage := range storages(p.Config, config.EBS) {
		zone := head.Zone
		for _, id := range existingID(storage) {
			if volume, err := p.aws.Volume(id.value); err == nil && volume.Zone != head.Zone {
				zone = volume.Zone
				p.fail(id.path, "%s is in %s and cannot be attached to a head node in %s: use a snapshot of it, or move the head node", id.value, zone, head.Zone)
			}
		}
		if away := p.queuesOutside(zone); len(away) > 0 {
			p.inform(storage.Path(), "nodes of %s reach %s from another zone: "+crossZoneCost, listed(away), storage.Name)
		}
	}
}

// queuesAwayFromHeadNode, like ParallelCluster, speaks only of a cluster with shared storage.
func queuesAwayFromHeadNode(p *probe) {
	if head, known := p.headNodeSubnet(); known && len(p.Config.SharedStorage) > 0 {
		if away := p.queuesOutside(head.Zone); len(away) > 0 {
			p.inform(p.Config.HeadNode.Networking.Path("SubnetId"), "nodes of %s reach the head node's files from another zone: "+crossZoneCost, listed(away))
		}
	}
}

func volumeServesManyNodes(c *check) {
	const mostNodes = 100
	size := fleetSize(c.Config)
	for _, storage := range storages(c.Config, config.EBS) {
		if size > mostNodes {
			c.warn(storage.Path(), "up to %d nodes will read %s through the head node, whose bandwidth limits them: put heavily used data on FSx or EFS", size, storage.Name)
		}
	}
}
