package validate

import (
	"slices"

	"clusterform/internal/check/lookup"
	"clusterform/internal/config"
	"clusterform/internal/facts"
)

// fileSystemOf describes the file system or cache behind existing FSx storage.
func (p *probe) fileSystemOf(storage *config.SharedStorage) (facts.FileSystem, error) {
	switch id := storage.ExistingID(); storage.StorageType {
	case config.FSxLustre:
		return p.aws.FileSystem(id)
	case config.FileCache:
		cache, err := p.aws.FileCache(id)
		return facts.FileSystem(cache), err
	default:
		volume, err := p.aws.FsxVolume(id)
		if err != nil {
			return facts.FileSystem{}, err
		}
		return p.aws.FileSystem(volume.FileSystem)
	}
}

func queuesAwayFromFSx(p *probe) {
	for _, storage := range storages(p.Config, config.FSxLustre, config.FSxOpenZFS, config.FSxONTAP) {
		for _, id := range existingID(storage) {
			system, _ := p.fileSystemOf(storage)
			zones := p.zonesOf(system.Subnets)
			if away := p.queuesOutside(zones...); len(zones) > 0 && len(away) > 0 {
				p.inform(id.path, "nodes of %s reach %s from another zone: "+crossZoneCost, listed(away), id.value)
			}
		}
	}
}

func fsxCanBeMounted(p *probe) {
	for _, storage := range storages(p.Config, config.FSxLustre, config.FSxOpenZFS, config.FSxONTAP, config.FileCache) {
		for _, id := range existingID(storage) {
			system, err := p.fileSystemOf(storage)
			switch head, known := p.headNodeSubnet(); {
			case !p.found(id.path, err) || !known:
			case system.VPC != head.VPC:
				p.fail(id.path, "%s is in %s: use storage in the cluster's VPC, %s", id.value, system.VPC, head.VPC)
			case len(system.Interfaces) == 0:
				p.fail(id.path, "%s has no network interface: wait until it is available", id.value)
			default:
				p.fsxIsOpen(id, system)
			}
		}
	}
}

// fsxIsOpen is content if any one of the file system's interfaces lets the nodes use a port.
func (p *probe) fsxIsOpen(id field, system facts.FileSystem) {
	clients, known := p.clientsIn(id.path, slurmSubnets(p.Config))
	var interfaces []lookup.SecurityGroup
	for _, interfaceID := range system.Interfaces {
		groupIDs, err := p.aws.InterfaceGroups(interfaceID)
		rules, rulesKnown := p.rulesOf(id.path, groupIDs)
		interfaces, known = append(interfaces, rules), p.found(id.path, err) && rulesKnown && known
	}
	ways, passes := "inbound and outbound", clients.passBothWays
	if system.Type == "OPENZFS" {
		ways, passes = "inbound", func(rules lookup.SecurityGroup, at port) bool { return clients.pass(rules.Inbound, at) }
	}
	closed := slices.DeleteFunc(portsOf(system.Type), func(at port) bool {
		return slices.ContainsFunc(interfaces, func(rules lookup.SecurityGroup) bool { return passes(rules, at) })
	})
	if known && len(closed) > 0 {
		p.fail(id.path, "the security groups of %s block the nodes: allow %s for them, %s", id.value, listed(closed), ways)
	}
}

func portsOf(fileSystemType string) (ports []port) {
	if fileSystemType == "LUSTRE" {
		return []port{{"tcp", 988}}
	}
	numbers := map[string][]int{"OPENZFS": {111, 2049, 20001, 20002, 20003}, "ONTAP": {111, 635, 2049, 4046}}
	for _, protocol := range []string{"tcp", "udp"} {
		for _, number := range numbers[fileSystemType] {
			ports = append(ports, port{protocol, number})
		}
	}
	return ports
}
