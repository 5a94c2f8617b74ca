package validate

import (
	"fmt"
	"slices"
	"testing"

	"clusterform/internal/localcloud"
)

func TestDryRunsAskForWhatTheNodesWillHave(t *testing.T) {
	cloud, in := scenario{
		Config: object{"Imds": object{"ImdsSupport": "v1.0"}, "Tags": []object{{"Key": "team", "Value": "own"}}},
		Head:   object{"LocalStorage": object{"RootVolume": object{"Size": 200}}},
		Queue: object{
			"CapacityType": "SPOT",
			"Networking":   object{"PlacementGroup": object{"Name": "near"}},
			"ComputeResources": []object{
				{"Name": "cpu", "InstanceType": "c5.xlarge"},
				{"Name": "gpu", "InstanceType": "p4d.24xlarge", "SpotPrice": 9.5, "Efa": object{"Enabled": true}},
			},
		},
	}.prepare(t)
	in.Tags = map[string]string{"team": "inherited", "stage": "beta"}
	mustRun(t, cloud, in)
	var got []string
	for _, call := range slices.DeleteFunc(cloud.Calls(), func(call localcloud.Call) bool { return call.Operation != "RunInstances" }) {
		launch, interfaces := call.Input, call.Input.Children("NetworkInterface")
		got = append(got, fmt.Sprintf("%s dry=%t %d×%s key=%s size=%s group=%s price=%s tokens=%s %v",
			launch.Text("InstanceType"), launch.Flag("DryRun"), len(interfaces), interfaces[0].Text("InterfaceType"), launch.Text("KeyName"),
			launch.Children("BlockDeviceMapping")[0].Child("Ebs").Text("VolumeSize"), launch.Child("Placement").Text("GroupName"),
			launch.Child("InstanceMarketOptions", "SpotOptions").Text("MaxPrice"), launch.Child("MetadataOptions").Text("HttpTokens"),
			launch.Children("TagSpecification")[0].Tags("Tag")))
	}
	slices.Sort(got)
	want := []string{
		"m5.xlarge dry=true 1×interface key=operators size=200 group= price= tokens=optional map[stage:beta team:own]",
		"p4d.24xlarge dry=true 4×efa key= size= group=near price=9.5 tokens=optional map[stage:beta team:own]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
