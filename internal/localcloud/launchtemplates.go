package localcloud

import (
	"strings"

	"clusterform/internal/localcloud/wire"
)

// describeLaunchTemplateVersion gives every version two network interfaces. A template whose id contains "bad" sets an
// instance type too, which LaunchTemplateOverrides does not allow.
func describeLaunchTemplateVersion(id string, _ Call) wire.Fields {
	data := wire.Fields{"NetworkInterfaceSet": []wire.Fields{
		{"DeviceIndex": 0, "NetworkCardIndex": 0, "SubnetId": "subnet-0a0a0a0a", "GroupSet": []string{securityGroupID}, "DeleteOnTermination": true},
		{"DeviceIndex": 1, "NetworkCardIndex": 0, "InterfaceType": "efa-only", "EnaSrdSpecification": wire.Fields{"EnaSrdEnabled": true}},
	}}
	if strings.Contains(id, "bad") {
		data["InstanceType"] = "c5.xlarge"
	}
	return wire.Fields{"LaunchTemplateVersionSet": []wire.Fields{{"LaunchTemplateId": id, "LaunchTemplateData": data}}}
}
