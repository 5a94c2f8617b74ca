package validate

import (
	"slices"

	"clusterform/internal/check/lookup"
	"clusterform/internal/config"
)

func gdrNeedsEFA(c *check) {
	for _, r := range resources(c.Config) {
		if !r.Flexible() && r.EFA.GDRSupport && !r.EFA.Enabled {
			c.fail(r.EFA.Path("GdrSupport"), "GPUDirect RDMA needs EFA: set Efa.Enabled to true, or remove it")
		}
	}
}

func efaOnSingleType(p *probe)    { p.efaOn(func(r resource) bool { return !r.Flexible() }) }
func efaOnFlexibleTypes(p *probe) { p.efaOn(resource.Flexible) }

func (p *probe) efaOn(applies func(resource) bool) {
	for _, r := range resources(p.Config) {
		if !applies(r) {
			continue
		}
		var capable []string
		for _, t := range p.typesOf(r) {
			if t.EFA {
				capable = append(capable, t.value)
			} else if r.EFA.Enabled {
				p.fail(t.path, "%s does not support EFA: choose a type that does, or set Efa.Enabled to false", t.value)
			}
		}
		if len(capable) > 0 && !r.EFA.Enabled && !p.spansZones(r.queue) {
			p.warn(r.Path("Efa"), "EFA is not enabled, though it comes with %s at no charge: set Efa.Enabled to true if jobs span nodes", listed(capable))
		}
	}
}

func efaInOneZone(p *probe) {
	for _, r := range resources(p.Config) {
		if r.EFA.Enabled && p.spansZones(r.queue) {
			p.fail(r.EFA.Path("Enabled"), "EFA works within one Availability Zone, and the queue spans several: give it one subnet, or disable EFA")
		}
	}
}

func efaPlacementInOneSubnet(c *check) {
	for _, r := range resources(c.Config) {
		if len(r.queue.Networking.SubnetIDs) == 1 {
			c.efaPlacement(r)
		}
	}
}

func efaPlacementInSeveralSubnets(p *probe) {
	for _, r := range resources(p.Config) {
		if subnets := r.queue.Networking.SubnetIDs; len(subnets) > 1 && len(p.zonesOf(subnets)) == 1 {
			p.efaPlacement(r)
		}
	}
}

// efaPlacement is for a queue in one zone.
func (c *check) efaPlacement(r resource) {
	switch group := r.placement(); {
	case !r.EFA.Enabled || r.queue.CapacityType == config.CapacityBlock:
	case isDisabled(group):
		c.warn(group.Path("Enabled"), "EFA is faster between nodes in a placement group: enable it, unless a capacity reservation has its own")
	case !group.Used():
		c.fail(r.Path("Networking", "PlacementGroup"), "with EFA the placement group must be explicit: set Enabled to true, which is faster, or to false, here or on the queue")
	}
}

func efaSecurityGroup(p *probe) {
	for _, r := range resources(p.Config) {
		networking := r.queue.Networking
		if !r.EFA.Enabled || len(networking.SecurityGroups) == 0 {
			continue
		}
		mayServe := false
		for _, id := range slices.Concat(networking.SecurityGroups, networking.AdditionalSecurityGroups) {
			group, err := p.aws.SecurityGroup(id)
			toItself := func(rule lookup.Rule) bool { return rule.Protocol == allProtocols && slices.Contains(rule.Groups, id) }
			mayServe = mayServe || err != nil || slices.ContainsFunc(group.Inbound, toItself) && slices.ContainsFunc(group.Outbound, toItself)
		}
		if !mayServe {
			p.fail(networking.Path("SecurityGroups"), "EFA needs a self-referencing security group: let one of the groups allow all traffic from and to itself")
		}
	}
}
