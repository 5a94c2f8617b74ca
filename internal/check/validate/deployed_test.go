package validate

import (
	"slices"
	"testing"

	"clusterform/internal/localcloud"
)

func TestAnUpdateIsJudgedOnlyOnWhatItChanges(t *testing.T) {
	const gone, group = "ami-ffffffff", "sg-ffffffff"
	queue := func(name string, changes object) object {
		return merged(object{
			"Name": name, "Networking": object{"SubnetIds": []string{"subnet-0000000a"}},
			"ComputeResources": []object{{"Name": "cpu", "InstanceType": "c5.xlarge"}},
		}, changes)
	}
	of := func(queues ...object) scenario {
		return scenario{Config: object{"Scheduling": object{"SlurmQueues": queues}}}
	}
	image := func(id string) object { return object{"Image": object{"CustomAmi": id}} }
	grouped := func(resource object) object {
		return object{
			"Networking":       object{"AdditionalSecurityGroups": []string{group}},
			"ComputeResources": []object{merged(object{"Name": "cpu", "InstanceType": "c5.xlarge"}, resource)},
		}
	}
	const groupFinding = " SecurityGroupsValidator Queue.Networking.AdditionalSecurityGroups[0]"
	for name, test := range map[string]struct {
		deployed, requested scenario
		want                []string
	}{
		"an earlier queue goes": {
			of(queue("a", image(gone)), queue("b", image(gone))), of(queue("b", image(gone))),
			[]string{"ADVICE CustomAmiTagValidator Queue.Image.CustomAmi"},
		},
		"an earlier queue moves on": {
			of(queue("a", image(gone)), queue("b", image(gone))), of(queue("a", nil), queue("b", image(gone))),
			[]string{"ADVICE CustomAmiTagValidator Scheduling.SlurmQueues[1].Image.CustomAmi"},
		},
		"a new queue names it too": {
			of(queue("a", image(gone))), of(queue("a", image(gone)), queue("b", image(gone))),
			[]string{"ADVICE CustomAmiTagValidator Queue.Image.CustomAmi", "ERROR CustomAmiTagValidator Scheduling.SlurmQueues[1].Image.CustomAmi"},
		},
		"another that is gone": {
			of(queue("a", image(gone))), of(queue("a", image("ami-0ffffffff00000000"))), []string{"ERROR CustomAmiTagValidator Queue.Image.CustomAmi"},
		},
		"more dynamic nodes": {of(queue("a", grouped(nil))), of(queue("a", grouped(object{"MaxCount": 20}))), []string{"ADVICE" + groupFinding}},
		"more static nodes":  {of(queue("a", grouped(nil))), of(queue("a", grouped(object{"MinCount": 1}))), []string{"ERROR" + groupFinding}},
		"a new pool with the head node's key pair": {
			scenario{Head: object{"Ssh": object{"KeyName": "ffffffff"}}}, scenario{Head: object{"Ssh": object{"KeyName": "ffffffff"}}, Pool: object{}},
			[]string{"ERROR KeyPairValidator HeadNode.Ssh.KeyName"},
		},
		"a warning that it had": {
			scenario{Head: object{"Ssh": nil}}, scenario{Head: object{"Ssh": nil}, Resource: object{"MinCount": 11}},
			[]string{"ADVICE KeyPairValidator HeadNode.Ssh.KeyName", "ERROR ComputeResourceSizeValidator Resource.MinCount"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			cloud, in := test.requested.prepare(t)
			in.Deployed = test.deployed.cluster(t)
			if got := brief(mustRun(t, cloud, in)); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestADryRunThatTheDeployedConfigFailsTooIsAdvice(t *testing.T) {
	cloud, in := scenario{Config: object{"Tags": []object{{"Key": "new", "Value": "tag"}}}}.prepare(t)
	in.Deployed = scenario{}.cluster(t)
	cloud.Before(localcloud.On("RunInstances", 0, &localcloud.Error{Status: 400, Code: "VcpuLimitExceeded"}))
	if findings := mustRun(t, cloud, in); len(findings) != 2 || len(Failing(findings, Info)) > 0 {
		t.Errorf("got %v", findings)
	}
}

func TestAdviceFailsAtNoLevel(t *testing.T) {
	findings := []Finding{{Level: Error}, {Level: Warning}, {Level: Info}, {Level: Advice}}
	for level, want := range map[Level]int{0: 1, Error: 1, Warning: 2, Info: 3} {
		if got := Failing(findings, level); !slices.Equal(got, findings[:want]) {
			t.Errorf("at %s: got %v", level, got)
		}
	}
}

func TestFindingsAreCappedAndANewErrorStillShows(t *testing.T) {
	named := func(count int) scenario {
		return scenario{Slurm: object{"CustomSlurmSettings": slices.Repeat([]object{{"NodeName": "own-st-1", "CPUs": 1}}, count)}}
	}
	in := Input{Config: named(maxResults + 1).cluster(t)}
	if got := len(Offline(in)); got != maxShown {
		t.Errorf("got %d findings", got)
	}
	requested := named(maxShown + 1)
	requested.Slurm["CustomSlurmSettings"].([]object)[maxShown] = object{"NodeName": "new-st-1"}
	in = Input{Config: requested.cluster(t), Deployed: named(maxShown).cluster(t)}
	if got := Failing(Offline(in), Error); len(got) != 1 {
		t.Errorf("got %v", got)
	}
}
