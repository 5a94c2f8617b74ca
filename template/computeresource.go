package template

import (
	"fmt"
	"slices"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/facts"
	"clusterform/template/boot"
	"clusterform/template/cfn"
)

const computeNodeType = "Compute"

// addComputeResource declares a launch template. That of a flexible compute resource names neither an instance type nor
// a subnet: the head node chooses them at each launch.
func (s queueStack) addComputeResource(queue *config.Queue, resource *config.ComputeResource, node identity) (*cfn.Resource, error) {
	id := "LaunchTemplate" + idSuffix(queue.Name+resource.Name)
	if s.stack.Resource(id) != nil {
		return nil, fmt.Errorf("the names %s and %s run together as those of another queue and compute resource do, "+
			"and would give two launch templates one id: change one of them", queue.Name, resource.Name)
	}
	var types []facts.InstanceType
	for _, name := range resource.InstanceTypes() {
		types = append(types, s.Facts.InstanceTypes[name])
	}
	userData, err := boot.ComputeNode{
		Cluster:         s.boot(),
		Proxy:           queue.Networking.Proxy,
		OfflineSiblings: resource.DisableSimultaneousMultithreading && (resource.Flexible() || types[0].ThreadsPerCore > 1),
		DNA:             dna(s.dna, computeResourceDNA(queue, resource, id)),
	}.UserData()
	if err != nil {
		return nil, err
	}
	root := queue.ComputeSettings.LocalStorage.RootVolume
	root.DeleteOnTermination = true
	data := s.launchData(queue.Image, root, node)
	data["InstanceType"] = cfn.Optional(resource.InstanceType)
	data["EbsOptimized"] = cfn.Optional(!slices.ContainsFunc(types, func(t facts.InstanceType) bool { return !t.EBSOptimized }))
	data["NetworkInterfaces"] = s.computeInterfaces(queue, resource, types)
	data["Placement"] = cfn.Map{"GroupName": s.placementGroup(queue, resource)}
	data["InstanceMarketOptions"] = marketOptions(queue, resource)
	data["CapacityReservationSpecification"] = reservationSpecification(queue, resource)
	data["InstanceInitiatedShutdownBehavior"] = "terminate"
	data["Monitoring"] = cfn.Map{"Enabled": s.Config.Monitoring.DetailedMonitoring}
	data["UserData"] = userData
	data["TagSpecifications"] = launchTags(
		s.instanceTags(computeNodeType, valueIf(!resource.Flexible(), types[0].Architecture), resource.EFA.Enabled),
		tags{nodeTypeTag: computeNodeType, queueTag: queue.Name, computeResourceTag: resource.Name},
		s.stackTags(), tagsOf(queue.Tags), tagsOf(resource.Tags))
	if err := s.applyOverrides(data, resource.LaunchTemplateOverrides); err != nil {
		return nil, err
	}
	return s.stack.Add(id, launchTemplateType, cfn.Map{
		"LaunchTemplateName": s.Name + "-" + queue.Name + "-" + resource.Name, "LaunchTemplateData": data,
	}), nil
}

// placementGroup returns the name of the user's group, or declares one for this compute resource alone, or returns nil.
func (s queueStack) placementGroup(queue *config.Queue, resource *config.ComputeResource) any {
	group := queue.PlacementGroupOf(resource)
	if !group.Managed() {
		return cfn.Optional(group.Existing())
	}
	id := "PlacementGroup" + idSuffix(queue.Name+"-"+resource.Name)
	return s.stack.Add(id, "AWS::EC2::PlacementGroup", cfn.Map{"Strategy": "cluster"}).Ref()
}

func marketOptions(queue *config.Queue, resource *config.ComputeResource) cfn.Map {
	switch queue.CapacityType {
	case config.Spot:
		spot := cfn.Map{"SpotInstanceType": "one-time", "InstanceInterruptionBehavior": "terminate"}
		if resource.SpotPrice != nil {
			spot["MaxPrice"] = document.NewFloat(*resource.SpotPrice).Text
		}
		return cfn.Map{"MarketType": "spot", "SpotOptions": spot}
	case config.CapacityBlock:
		return cfn.Map{"MarketType": "capacity-block"}
	default:
		return nil
	}
}

func reservationSpecification(queue *config.Queue, resource *config.ComputeResource) cfn.Map {
	target := queue.ReservationOf(resource)
	if !target.Present() {
		return nil
	}
	return cfn.Map{"CapacityReservationTarget": cfn.Map{
		"CapacityReservationId":               cfn.Optional(target.CapacityReservationID),
		"CapacityReservationResourceGroupArn": cfn.Optional(target.CapacityReservationResourceGroupARN),
	}}
}
