package validate

import (
	"slices"

	"clusterform/internal/config"
	"clusterform/internal/facts"
)

// The look-ups in this file are shared by many validators. They report nothing, and leave out what is not known.

// described is an instance type of the config, with what EC2 says about it.
type described struct {
	field
	facts.InstanceType
}

func (p *probe) typesOf(r resource) (all []described) {
	for _, name := range r.types() {
		if instanceType, err := p.aws.InstanceType(name.value); err == nil {
			all = append(all, described{name, instanceType})
		}
	}
	return all
}

func (p *probe) headNodeType() (facts.InstanceType, bool) {
	instanceType, err := p.aws.InstanceType(p.Config.HeadNode.InstanceType)
	return instanceType, err == nil
}

// cardsOf returns the network cards that all the instance types of a compute resource have.
func (p *probe) cardsOf(r resource) []facts.NetworkCard {
	types := p.typesOf(r)
	if len(types) == 0 {
		return nil
	}
	return slices.MinFunc(types, func(a, b described) int { return len(a.NetworkCards) - len(b.NetworkCards) }).NetworkCards
}

// interfacesOf returns the network interfaces of a compute resource's nodes.
func (p *probe) interfacesOf(r resource) []facts.Interface {
	types := p.typesOf(r)
	if len(types) == 0 {
		return nil
	}
	network := facts.Network{Release: p.Config.Release, FirstType: types[0].value, EFA: r.EFA.Enabled, Layout: p.Config.EFALayout()}
	for _, t := range types {
		network.Types = append(network.Types, t.InstanceType)
	}
	return network.Interfaces()
}

func (p *probe) imageOf(own config.NodeImage) (id string, image facts.Image, known bool) {
	id, _, err := p.aws.ImageOf(own)
	if err == nil {
		image, err = p.aws.Image(id)
	}
	return id, image, err == nil
}

func (p *probe) headNodeSubnet() (facts.Subnet, bool) {
	subnet, err := p.aws.Subnet(p.Config.HeadNode.Networking.SubnetID)
	return subnet, err == nil
}

// zonesOf returns the Availability Zones of some subnets, sorted and without repeats.
func (p *probe) zonesOf(subnetIDs []string) (zones []string) {
	for _, id := range subnetIDs {
		if subnet, err := p.aws.Subnet(id); err == nil {
			zones = append(zones, subnet.Zone)
		}
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}

func (p *probe) spansZones(queue *config.Queue) bool {
	return len(p.zonesOf(queue.Networking.SubnetIDs)) > 1
}

// queuesOutside names the queues that have a subnet in none of the zones.
func (p *probe) queuesOutside(zones ...string) (names []string) {
	for _, queue := range queues(p.Config) {
		if slices.ContainsFunc(p.zonesOf(queue.Networking.SubnetIDs), func(zone string) bool { return !slices.Contains(zones, zone) }) {
			names = append(names, queue.Name)
		}
	}
	return names
}

// deployedID returns the physical id of a resource of the cluster's stack, which is "" for a new cluster.
// A failed look-up is an error at path.
func (p *probe) deployedID(path, logicalID string) (id string, known bool) {
	if p.StackID == "" {
		return "", true
	}
	ids, err := p.aws.StackResources(p.StackID)
	return ids[logicalID], p.found(path, err)
}
