package template

import (
	"clusterform/internal/config"
	"clusterform/internal/facts"
	"clusterform/template/cfn"
)

func interfaceData(networkInterface facts.Interface, groups []any, subnet any) cfn.Map {
	return cfn.Map{
		"NetworkCardIndex": networkInterface.Card, "DeviceIndex": networkInterface.Device, "InterfaceType": cfn.Optional(networkInterface.Type),
		"Groups": groups, "SubnetId": subnet,
	}
}

// headInterfaces has the stack's own interface, and a plain one on each other network card.
func (c *cluster) headInterfaces(instanceType facts.InstanceType) []cfn.Map {
	networking := c.Config.HeadNode.Networking
	network := facts.Network{Release: c.Config.Release, Types: []facts.InstanceType{instanceType}}
	interfaces := []cfn.Map{{"DeviceIndex": 0, "NetworkInterfaceId": c.headInterface.Ref()}}
	for _, each := range network.Interfaces()[1:] {
		interfaces = append(interfaces, interfaceData(each, attachedGroups(networking.Firewall, c.groups.head), networking.SubnetID))
	}
	return interfaces
}

func (s queueStack) computeInterfaces(queue *config.Queue, resource *config.ComputeResource, types []facts.InstanceType) []cfn.Map {
	groups := s.stack.ImportList(attachedGroups(queue.Networking.Firewall, s.groups.compute))
	var subnet any
	if !resource.Flexible() {
		subnet = queue.Networking.SubnetIDs[0]
	}
	network := facts.Network{
		Release: s.Config.Release, Types: types, FirstType: resource.InstanceTypes()[0], EFA: resource.EFA.Enabled, Layout: s.Config.EFALayout(),
	}
	var interfaces []cfn.Map
	for _, each := range network.Interfaces() {
		data := interfaceData(each, groups, subnet)
		data["AssociatePublicIpAddress"] = false
		interfaces = append(interfaces, data)
	}
	interfaces[0]["AssociatePublicIpAddress"] = queue.Networking.AssignPublicIP
	return interfaces
}
