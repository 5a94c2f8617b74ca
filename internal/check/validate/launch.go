package validate

import (
	"maps"
	"slices"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/check/lookup"
	"clusterform/internal/config"
)

func headNodeLaunches(p *probe) {
	head := &p.Config.HeadNode
	if instanceType, known := p.headNodeType(); known {
		p.dryRun(head.Path(), head.Image, head.Networking.Firewall, lookup.Launch{
			Node:         "the head node",
			InstanceType: head.InstanceType,
			KeyName:      head.SSH.KeyName,
			Subnet:       head.Networking.SubnetID,
			Cards:        instanceType.NetworkCards,
			RootVolume:   head.LocalStorage.RootVolume,
		})
	}
}

// computeNodeLaunches tries a single node, since EC2 throttles RunInstances early: one of the first queue,
// with several network cards if there is such a one.
func computeNodeLaunches(p *probe) {
	queue := queues(p.Config)[0]
	all := resourcesOf(queue)
	if len(all) == 0 {
		p.fail(queue.Path("ComputeResources"), "the queue has nothing to launch: add a compute resource")
		return
	}
	if slices.ContainsFunc(all, func(r resource) bool { return len(p.typesOf(r)) < max(1, len(r.types())) }) {
		return
	}
	r := all[max(0, slices.IndexFunc(all, func(r resource) bool { return len(p.cardsOf(r)) > 1 }))]
	p.dryRun(r.Path(), queue.Image, queue.Networking.Firewall, lookup.Launch{
		Node:           "a compute node",
		InstanceType:   r.types()[0].value,
		Subnet:         queue.Networking.SubnetIDs[0],
		PlacementGroup: r.placement().Existing(),
		Cards:          p.cardsOf(r),
		EFA:            r.EFA.Enabled,
		PublicIP:       orZero(queue.Networking.AssignPublicIP),
		RootVolume:     queue.ComputeSettings.LocalStorage.RootVolume,
		CapacityType:   queue.CapacityType,
		SpotPrice:      r.SpotPrice,
		Reservation:    r.reservation(),
	})
}

// dryRun completes a launch with what all nodes have, and tries it.
func (p *probe) dryRun(path string, own config.NodeImage, firewall config.Firewall, launch lookup.Launch) {
	id, image, known := p.imageOf(own)
	if _, err := p.aws.Subnet(launch.Subnet); err != nil || !known {
		return
	}
	launch.Image, launch.RootDevice = id, image.RootDevice
	launch.SecurityGroups = slices.Concat(firewall.SecurityGroups, firewall.AdditionalSecurityGroups)
	launch.Tags = map[string]string{}
	maps.Copy(launch.Tags, p.Tags)
	for _, tag := range p.Config.Tags {
		launch.Tags[tag.Key] = tag.Value
	}
	switch err := p.aws.DryRun(launch); {
	case awserr.Code(err) != "InvalidParameterCombination":
		p.found(path, err)
	// Any other clash of parameters may be the dry run's own: it is not the whole launch template.
	case awserr.Says(err, "associatePublicIPAddress"):
		p.warn(path, "%s can have no public address: make sure that %s has a route through a NAT gateway", launch.InstanceType, launch.Subnet)
	}
}
