package template

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"sync"

	"clusterform/internal/config"
	"clusterform/internal/facts"
	"clusterform/template/cfn"
)

const launchTemplateType = "AWS::EC2::LaunchTemplate"

// image returns the AMI of the nodes that have this setting.
func (c *cluster) image(setting config.NodeImage) string {
	return cmp.Or(c.Config.CustomAMI(setting), c.Facts.OfficialImage)
}

// launchData is the part of a launch template that is alike for all kinds of node.
func (c *cluster) launchData(setting config.NodeImage, root config.RootVolume, node identity) cfn.Map {
	image, tokens := c.image(setting), "optional"
	if c.Config.IMDS.IMDSSupport == "v2.0" {
		tokens = "required"
	}
	return cfn.Map{
		"ImageId":             image,
		"BlockDeviceMappings": blockDevices(c.Facts.Images[image].RootDevice, root),
		"IamInstanceProfile":  cfn.Map{"Name": node.profileName},
		"MetadataOptions":     cfn.Map{"HttpTokens": tokens},
	}
}

// instanceStore maps as many disks as any instance type has. EC2 skips those that a type lacks.
var instanceStore = sync.OnceValue(func() (devices []any) {
	for i, letter := range "abcdefghijklmnopqrstuvwx" {
		device := cfn.Map{"DeviceName": "/dev/xvdb" + string(letter), "VirtualName": "ephemeral" + strconv.Itoa(i)}
		devices = append(devices, json.RawMessage(cfn.JSON(device)))
	}
	return slices.Clip(devices)
})

func blockDevices(rootDevice string, root config.RootVolume) []any {
	return append(instanceStore(), cfn.Map{"DeviceName": rootDevice, "Ebs": cfn.Map{
		"VolumeType":          root.VolumeType,
		"VolumeSize":          root.Size,
		"Iops":                root.IOPS,
		"Throughput":          root.Throughput,
		"Encrypted":           root.Encrypted,
		"DeleteOnTermination": root.DeleteOnTermination,
	}})
}

// furtherCards returns the network cards after the first.
func furtherCards(instanceType facts.InstanceType) []facts.NetworkCard {
	cards := instanceType.NetworkCards
	return cards[min(1, len(cards)):]
}

// cardInterface is the interface on one of an instance's further network cards.
func cardInterface(card facts.NetworkCard, groups []any, subnet any) cfn.Map {
	device := 1
	if card.MaxInterfaces == 1 {
		device = 0
	}
	return cfn.Map{"NetworkCardIndex": card.Index, "DeviceIndex": device, "Groups": groups, "SubnetId": subnet}
}

func latestVersion(launchTemplate *cfn.Resource) cfn.Map {
	return cfn.Map{"LaunchTemplateId": launchTemplate.Ref(), "Version": launchTemplate.Attr("LatestVersionNumber")}
}
