package template

import (
	"cmp"
	"slices"
	"strings"

	"clusterform/internal/config"
	"clusterform/internal/facts"
	"clusterform/internal/release"
	"clusterform/template/cfn"
)

// The values of a network interface's InterfaceType. A plain one has none.
const (
	efaInterface     = "efa"
	efaOnlyInterface = "efa-only"
)

// networkCards returns an instance type's first network card, and the others.
func (c *cluster) networkCards(instanceType facts.InstanceType) (first facts.NetworkCard, others []facts.NetworkCard) {
	cards := slices.Clone(instanceType.NetworkCards)
	if len(cards) == 0 {
		return first, nil
	}
	if c.since("3.15.0") {
		slices.SortStableFunc(cards, func(a, b facts.NetworkCard) int { return cmp.Compare(a.Index, b.Index) })
	}
	return cards[0], cards[1:]
}

// cardInterface is the interface on a network card other than the first.
func cardInterface(card facts.NetworkCard, groups []any, subnet any) cfn.Map {
	device := 1
	if card.MaxInterfaces == 1 {
		device = 0
	}
	return cfn.Map{"NetworkCardIndex": card.Index, "DeviceIndex": device, "Groups": groups, "SubnetId": subnet}
}

// computeInterfaces has an interface for each network card that all the instance types have.
func (s queueStack) computeInterfaces(queue *config.Queue, resource *config.ComputeResource, types []facts.InstanceType) []cfn.Map {
	groups := s.stack.ImportList(attachedGroups(queue.Networking.Firewall, s.groups.compute))
	var subnet any
	if !resource.Flexible() {
		subnet = queue.Networking.SubnetIDs[0]
	}
	interfaces := []cfn.Map{{
		"NetworkCardIndex": 0, "DeviceIndex": 0, "Groups": groups, "SubnetId": subnet,
		"AssociatePublicIpAddress": queue.Networking.AssignPublicIP,
	}}
	add := func(card facts.NetworkCard, interfaceType any) {
		secondary := cardInterface(card, groups, subnet)
		secondary["AssociatePublicIpAddress"], secondary["InterfaceType"] = false, interfaceType
		interfaces = append(interfaces, secondary)
	}
	fewestCards := slices.MinFunc(types, func(a, b facts.InstanceType) int { return cmp.Compare(len(a.NetworkCards), len(b.NetworkCards)) })
	first, others := s.networkCards(fewestCards)
	combined := s.Config.EFALayout() == release.EFACombined
	switch {
	case !resource.EFA.Enabled || !s.firstCardHasEFA(resource, types, len(fewestCards.NetworkCards)):
	case combined || first.MaxInterfaces < 2:
		interfaces[0]["InterfaceType"] = efaInterface
	default:
		add(facts.NetworkCard{Index: 0}, efaOnlyInterface)
	}
	for _, card := range others {
		// An Ultraserver's odd cards carry nothing but EFA.
		noIP := isUltraserver(resource) && card.Index%2 == 1
		switch {
		case resource.EFA.Enabled && combined && !noIP:
			add(card, efaInterface)
		case resource.EFA.Enabled:
			add(card, efaOnlyInterface)
		case !noIP:
			add(card, nil)
		}
	}
	return interfaces
}

// firstCardHasEFA goes by EC2's count of EFA interfaces. The releases from before efa-only interfaces go by the family.
func (c *cluster) firstCardHasEFA(resource *config.ComputeResource, types []facts.InstanceType, cards int) bool {
	if c.Config.Release.EFA == release.EFACombined {
		return !isUltraserver(resource)
	}
	fewest := slices.MinFunc(types, func(a, b facts.InstanceType) int { return cmp.Compare(a.MaxEFAInterfaces, b.MaxEFAInterfaces) })
	return fewest.MaxEFAInterfaces == cards
}

func isUltraserver(resource *config.ComputeResource) bool {
	return strings.HasPrefix(resource.InstanceTypes()[0], facts.UltraserverFamily+".")
}
