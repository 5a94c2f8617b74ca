package validate

import (
	"slices"

	"clusterform/internal/config"
	"clusterform/internal/facts"
)

func placementGroups(cluster *config.Cluster) (all []config.PlacementGroup) {
	for _, queue := range queues(cluster) {
		all = append(all, queue.Networking.PlacementGroup)
		for _, r := range resourcesOf(queue) {
			all = append(all, r.Networking.PlacementGroup)
		}
	}
	return all
}

func isDisabled(group config.PlacementGroup) bool { return group.Enabled != nil && !*group.Enabled }

func placementGroupKeys(c *check) {
	for _, group := range placementGroups(c.Config) {
		if group.ID != "" && group.Name != "" {
			c.fail(group.Path("Id"), "Id and Name cannot both be set: keep Name")
		}
		if group.Existing() != "" && isDisabled(group) {
			c.fail(group.Path("Enabled"), "it is false, and yet %s is named: remove Enabled to use that group, or the name to use none", group.Existing())
		}
	}
}

func placementGroupsExist(p *probe) {
	for _, group := range placementGroups(p.Config) {
		if group.Existing() != "" && !isDisabled(group) {
			p.found(group.Path(), p.aws.PlacementGroup(group.Existing()))
		}
	}
}

func placementInOneZone(p *probe) {
	for _, r := range resources(p.Config) {
		if group := r.placement(); group.Used() && p.spansZones(r.queue) {
			p.fail(group.Path(), "a placement group lies in one Availability Zone, and the queue spans several: give it one subnet, or remove the group")
		}
	}
}

func typesCanBePlaced(p *probe) {
	for _, r := range resources(p.Config) {
		for _, t := range p.typesOf(r) {
			if r.placement().Used() && !slices.Contains(t.PlacementStrategies, "cluster") {
				p.fail(t.path, "%s cannot join a cluster placement group: choose another type, or remove the group", t.value)
			}
		}
	}
}

func blockInPlacementGroup(c *check) {
	for _, r := range resources(c.Config) {
		if group := r.placement(); group.Used() && r.queue.CapacityType == config.CapacityBlock {
			c.warn(group.Path(), "a Capacity Block has its own placement, and a placement group can cause InsufficientInstanceCapacity: remove the group")
		}
	}
}

func placementFitsReservations(p *probe) {
	for _, r := range resources(p.Config) {
		reservations := p.reservationsOf(r.reservation())
		zones := p.zonesOf(r.queue.Networking.SubnetIDs)
		if len(reservations) == 0 || len(zones) != 1 {
			continue
		}
		path, group := r.reservation().Path(), r.placement()
		// Like ParallelCluster, a placed compute resource asks for no more once one of its types has a reservation.
		served := false
		for _, name := range r.types() {
			reservedIn := func(placementGroup string) bool {
				return slices.ContainsFunc(reservations, func(each facts.Reservation) bool {
					return each.InstanceType == name.value && each.Zone == zones[0] && each.PlacementGroup == placementGroup
				})
			}
			served = served || reservedIn("") || reservedIn(placementName(r))
			switch {
			case !group.Used() && p.since("3.15.0"): // the nodes join the reservation's own placement group
			case !group.Used() && !reservedIn(""):
				p.fail(path, "it reserves no %s in %s outside a placement group: name the reservation's PlacementGroup, or use another reservation", name.value, zones[0])
			case group.Used() && !served:
				p.fail(path, "it reserves no %s in %s that placement group %s can use: change the group or the reservation", name.value, zones[0], placementName(r))
			case group.Used() && reservedIn(""):
				p.warn(group.Path(), "the reservation of %s was not made for this group, and its capacity may lie outside it: reserve within the group, or remove the group", name.value)
			}
		}
	}
}

func placementName(r resource) string {
	if r.placement().Managed() {
		return r.queue.Name + "-" + r.Name
	}
	return r.placement().Existing()
}
