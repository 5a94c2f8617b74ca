package template

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"sync"

	"clusterform/internal/config"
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

func latestVersion(launchTemplate *cfn.Resource) cfn.Map {
	return cfn.Map{"LaunchTemplateId": launchTemplate.Ref(), "Version": launchTemplate.Attr("LatestVersionNumber")}
}
