package validate

import (
	"errors"
	"slices"
	"strings"

	"clusterform/internal/check/lookup"
	"clusterform/internal/config"
	"clusterform/internal/facts"
)

func (r resource) reservationID() field {
	target := r.reservation()
	return field{target.CapacityReservationID, target.Path("CapacityReservationId")}
}

// reservationIDs returns the reservation of each compute resource that names one.
func reservationIDs(cluster *config.Cluster) (ids []field) {
	for _, r := range resources(cluster) {
		if id := r.reservationID(); id.value != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// reservationsOf returns what is known of a target's reservations.
func (p *probe) reservationsOf(target config.CapacityReservationTarget) (all []facts.Reservation) {
	var ids []string
	if target.CapacityReservationID != "" {
		ids = []string{target.CapacityReservationID}
	} else if group := target.CapacityReservationResourceGroupARN; group != "" {
		ids, _ = p.aws.GroupReservations(group)
	}
	for _, id := range ids {
		if reservation, err := p.aws.Reservation(id); err == nil {
			all = append(all, reservation)
		}
	}
	return all
}

func reservationHasOneType(c *check) {
	for _, r := range resources(c.Config) {
		if r.Flexible() && r.reservationID().value != "" {
			c.fail(r.Path("Instances"), "a CapacityReservationId is for one instance type: give InstanceType instead, or use a resource group of reservations")
		}
	}
}

func reservationFits(p *probe) {
	platform := "Linux/UNIX"
	if strings.HasPrefix(p.Config.Image.OS, "rhel") {
		platform = "Red Hat Enterprise Linux"
	}
	for _, r := range resources(p.Config) {
		id := r.reservationID()
		if id.value == "" {
			continue
		}
		reservation, err := p.aws.Reservation(id.value)
		if !p.found(id.path, err) {
			continue
		}
		if reservation.Platform != platform {
			p.fail(id.path, "%s is for %s, and %s launches as %s: reserve that platform", id.value, reservation.Platform, p.Config.Image.OS, platform)
		}
		if !r.Flexible() && reservation.InstanceType != r.InstanceType {
			p.fail(r.Path("InstanceType"), "%s reserves %s, not %s: change the type or the reservation", id.value, reservation.InstanceType, r.InstanceType)
		}
		if subnet, err := p.aws.Subnet(r.queue.Networking.SubnetIDs[0]); err == nil && subnet.Zone != reservation.Zone {
			p.fail(id.path, "%s is in %s, and the queue in %s: give the queue a subnet in the reservation's zone", id.value, reservation.Zone, subnet.Zone)
		}
		if r.queue.CapacityType == config.CapacityBlock && !reservation.Block {
			p.fail(id.path, "%s is an On-Demand Capacity Reservation: give a Capacity Block, or set the queue's CapacityType to ONDEMAND", id.value)
		}
	}
}

func reservationSize(p *probe) {
	defer p.eachSubjectOnce()
	wanted := map[string]int{}
	for _, r := range resources(p.Config) {
		wanted[r.reservationID().value] += r.MaxCount
	}
	for _, id := range reservationIDs(p.Config) {
		reservation, err := p.aws.Reservation(id.value)
		if size := max(reservation.Total, reservation.Requested); err == nil && wanted[id.value] > size {
			p.fail(id.path, "%s holds %d instances, and the MaxCount of its compute resources adds up to %d: lower that, or reserve more", id.value, size, wanted[id.value])
		}
	}
}

func reservationGroupFits(p *probe) {
	for _, r := range resources(p.Config) {
		target := r.reservation()
		group := field{target.CapacityReservationResourceGroupARN, target.Path("CapacityReservationResourceGroupArn")}
		zones := p.zonesOf(r.queue.Networking.SubnetIDs)
		if group.value == "" || !p.isReservationPool(group) || len(zones) == 0 {
			continue
		}
		reservations := p.reservationsOf(config.CapacityReservationTarget{CapacityReservationResourceGroupARN: group.value})
		for _, name := range r.types() {
			unreserved := slices.DeleteFunc(slices.Clone(zones), func(zone string) bool {
				return slices.ContainsFunc(reservations, func(each facts.Reservation) bool { return each.InstanceType == name.value && each.Zone == zone })
			})
			if len(unreserved) == len(zones) {
				p.fail(group.path, "the group reserves no %s where the queue is, in %s: add a reservation there, or change the type or the subnets", name.value, listed(zones))
			} else if len(unreserved) > 0 {
				p.warn(group.path, "the group reserves no %s in %s, where the queue launches too: add a reservation there", name.value, listed(unreserved))
			}
		}
	}
}

// isReservationPool reports whether a resource group is fit for use, and all its members are known.
func (p *probe) isReservationPool(group field) bool {
	ids, unlisted := p.aws.GroupReservations(group.value)
	isPool, err := p.aws.IsReservationPool(group.value)
	if !p.found(group.path, err) {
		return false
	}
	if !isPool {
		p.fail(group.path, "EC2 launches only into a group whose configuration is AWS::EC2::CapacityReservationPool: make one with aws resource-groups create-group")
		return false
	}
	known := p.found(group.path, unlisted)
	for _, id := range ids {
		_, err := p.aws.Reservation(id)
		known = p.found(group.path, err) && known
	}
	return known
}

func ultraserverHealth(p *probe) {
	defer p.eachSubjectOnce()
	for _, id := range reservationIDs(p.Config) {
		reservation, _ := p.aws.Reservation(id.value)
		if !reservation.Ultraserver() {
			continue
		}
		block, err := p.aws.CapacityBlock(id.value)
		notBegun := slices.Contains([]string{"scheduled", "payment-pending", "assessing", "delayed"}, reservation.State)
		switch missing := errors.Is(err, lookup.ErrMissing); {
		case missing && notBegun:
			p.warn(id.path, "%s is %s, so its health is not known: check it when the block begins", id.value, reservation.State)
		case missing:
			p.fail(id.path, "%s is %s, and EC2 has no status for its block: give a block that is active or scheduled", id.value, reservation.State)
		case !p.found(id.path, err):
		case !strings.EqualFold(block.Interconnect, "ok"):
			p.fail(id.path, "the interconnect of %s is %s: wait until it is ok, or ask AWS Support", id.value, block.Interconnect)
		case reservation.Available != reservation.Total:
			p.fail(id.path, "only %d of the %d instances of %s are available: release the others, or suppress this validator if they are this cluster's",
				reservation.Available, reservation.Total, id.value)
		}
	}
}

func ultraserverSize(p *probe) {
	defer p.eachSubjectOnce()
	for _, id := range reservationIDs(p.Config) {
		if reservation, _ := p.aws.Reservation(id.value); reservation.Ultraserver() {
			if block, _ := p.aws.CapacityBlock(id.value); block.Size != 0 && block.Size != 9 && block.Size != 18 {
				p.fail(id.path, "the block of %s has %d instances: use one of 9 or 18, the sizes of an Ultraserver", id.value, block.Size)
			}
		}
	}
}
