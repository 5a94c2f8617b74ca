package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"clusterform/internal/localcloud"
)

func TestDryRunsAskForWhatTheNodesWillHave(t *testing.T) {
	cloud, in := scenario{
		Config: object{"Imds": object{"ImdsSupport": "v1.0"}, "Tags": []object{{"Key": "team", "Value": "own"}}},
		Head:   object{"LocalStorage": object{"RootVolume": object{"Size": 200}}},
		Queue: object{
			"CapacityType": "SPOT", "Tags": []object{{"Key": "use", "Value": "gpu"}},
			"Networking": object{"PlacementGroup": object{"Name": "near"}},
			"ComputeResources": []object{
				{"Name": "cpu", "InstanceType": "c5.xlarge"},
				{"Name": "gpu", "InstanceType": "p4d.24xlarge", "SpotPrice": 9.5, "Efa": object{"Enabled": true}},
			},
		},
	}.prepare(t)
	in.Tags = map[string]string{"team": "inherited", "stage": "beta", "clusterform:parent": "stack"}
	in.Name = "hpc"
	mustRun(t, cloud, in)
	var got []string
	for _, call := range slices.DeleteFunc(cloud.Calls(), func(call localcloud.Call) bool { return call.Operation != "RunInstances" }) {
		launch, interfaces := call.Input, call.Input.Children("NetworkInterface")
		tagged := launch.Children("TagSpecification")
		if len(tagged) != 2 || tagged[1].Text("ResourceType") != "volume" || !maps.Equal(tagged[0].Tags("Tag"), tagged[1].Tags("Tag")) {
			t.Errorf("%s: its volumes are not tagged as it is", launch.Text("InstanceType"))
		}
		got = append(got, fmt.Sprintf("%s dry=%t %d×%s key=%s size=%s group=%s price=%s tokens=%s %v",
			launch.Text("InstanceType"), launch.Flag("DryRun"), len(interfaces), interfaces[0].Text("InterfaceType"), launch.Text("KeyName"),
			launch.Children("BlockDeviceMapping")[0].Child("Ebs").Text("VolumeSize"), launch.Child("Placement").Text("GroupName"),
			launch.Child("InstanceMarketOptions", "SpotOptions").Text("MaxPrice"), launch.Child("MetadataOptions").Text("HttpTokens"),
			strings.ReplaceAll(fmt.Sprint(tagged[0].Tags("Tag")), "parallelcluster:", "")))
	}
	slices.Sort(got)
	want := []string{
		"m5.xlarge dry=true 1×interface key=operators size=200 group= price= tokens=optional map[cluster-name:hpc node-type:HeadNode version:3.14.2 stage:beta team:own]",
		"p4d.24xlarge dry=true 4×efa key= size= group=near price=9.5 tokens=optional " +
			"map[cluster-name:hpc compute-resource-name:gpu node-type:Compute queue-name:batch version:3.14.2 stage:beta team:own use:gpu]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
