package validate

import (
	"slices"

	"clusterform/internal/check/lookup"
	"clusterform/internal/config"
)

func efsAuthorization(c *check) {
	for _, storage := range storages(c.Config, config.EFS) {
		if efs := storage.EFS; efs.IAMAuthorization && !efs.EncryptionInTransit {
			c.fail(efs.Path("IamAuthorization"), "it needs encryption in transit: set EncryptionInTransit to true")
		}
	}
}

func efsAccessPoint(c *check) {
	for _, storage := range storages(c.Config, config.EFS) {
		efs := storage.EFS
		if efs.AccessPointID != "" && efs.FileSystemID == "" {
			c.fail(efs.Path("AccessPointId"), "a new file system has no access point: give the FileSystemId that it belongs to")
		}
		if efs.AccessPointID != "" && !efs.EncryptionInTransit {
			c.fail(efs.Path("AccessPointId"), "it needs encryption in transit: set EncryptionInTransit to true")
		}
	}
}

func efsCanBeMounted(p *probe) {
	subnets := slurmSubnets(p.Config)
	zones := p.zonesOf(subnets)
	for _, storage := range storages(p.Config, config.EFS) {
		for _, id := range existingID(storage) {
			targets, unlisted := p.aws.MountTargets(id.value)
			oneZone, err := p.aws.IsOneZone(id.value)
			if !p.found(id.path, err) || !p.found(id.path, unlisted) {
				continue
			}
			if oneZone && len(zones) > 1 {
				p.fail(id.path, "%s is a One Zone file system, and the nodes are in %s: keep them in its zone, or use a Regional one", id.value, listed(zones))
			}
			for _, zone := range zones {
				if i := slices.IndexFunc(targets, func(target lookup.MountTarget) bool { return target.Zone == zone }); i >= 0 {
					p.mountTargetIsOpen(id, targets[i], subnets)
				} else if !oneZone {
					p.fail(id.path, "%s has no mount target in %s: add one with aws efs create-mount-target", id.value, zone)
				}
			}
		}
	}
}

// mountTargetIsOpen needs no outbound rule: security groups are stateful, and a mount target only replies.
func (p *probe) mountTargetIsOpen(id field, target lookup.MountTarget, subnets []string) {
	const nfsPort = 2049
	inZone := slices.DeleteFunc(slices.Clone(subnets), func(subnet string) bool { return !slices.Contains(p.zonesOf([]string{subnet}), target.Zone) })
	groupIDs, err := p.aws.MountTargetGroups(target.ID)
	if !p.found(id.path, err) {
		return
	}
	rules, rulesKnown := p.rulesOf(id.path, groupIDs)
	clients, clientsKnown := p.clientsIn(id.path, inZone)
	if nfs := (port{"tcp", nfsPort}); rulesKnown && clientsKnown && !clients.pass(rules.Inbound, nfs) {
		p.fail(id.path, "the security groups of mount target %s in %s block the nodes: allow inbound %s from them", target.ID, target.Zone, nfs)
	}
}
