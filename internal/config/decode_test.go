package config_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

const smallest = `Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.large
  Networking: {SubnetId: subnet-11111111}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: q
      Networking: {SubnetIds: [subnet-11111111]}
      ComputeResources:
        - {Name: r, InstanceType: c5.large}
`

const (
	queue    = "Scheduling.SlurmQueues[0]"
	resource = queue + ".ComputeResources[0]"
)

// with returns the smallest config, with the keys of a YAML flow map set in one of its sections.
func with(t testing.TB, path, keys string) *document.Node {
	root := parse(t, smallest)
	section := root
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		key, first := strings.CutSuffix(step, "[0]")
		if section = section.Get(key); first {
			section = section.Items[0]
		}
	}
	for _, entry := range parse(t, "{"+keys+"}").Fields {
		section.Set(entry.Key, entry.Value)
	}
	return root
}

func problemsOf(t *testing.T, node *document.Node) config.Problems {
	t.Helper()
	var problems config.Problems
	if cluster, err := decode(node); cluster != nil || !errors.As(err, &problems) {
		t.Fatalf("got a cluster: %t, error %v", cluster != nil, err)
	}
	return problems
}

func TestEachMistakeIsOneProblem(t *testing.T) {
	storage := func(keys string) string { return "SharedStorage: [{Name: s, MountDir: /s, " + keys + "}]" }
	const entry = "SharedStorage[0]"
	for _, test := range []struct{ section, keys, path, message string }{
		{resource, "MaxCont: 4", resource + ".MaxCont", "did you mean MaxCount?"},
		{"", "Image: {OS: rhel9}", "Image.OS", "did you mean Os?"},
		{"HeadNode", "KeyName: k", "HeadNode.KeyName", "one level down, under Ssh"},
		{"HeadNode.Networking", "Dcv: {}", "HeadNode.Networking.Dcv", "one level up, beside Networking"},
		{"Image", "Flavour: x", "Image.Flavour", "the keys here are Os and CustomAmi"},
		{queue, "CustomActions: {OnNodeUpdated: {Script: s}}", queue + ".CustomActions.OnNodeUpdated", "unknown key"},
		{"Scheduling", "AwsBatchQueues: []", "Scheduling.AwsBatchQueues", "ApiUrl"},
		{"Scheduling", "Scheduler: awsbatch, AwsBatchQueues: []", "Scheduling.Scheduler", "set ApiUrl"},
		{"", "Image: {}", "Image.Os", "is required"},
		{"", "Monitoring: null", "Monitoring", "is empty"},
		{"", "Tags: {Key: a}", "Tags", "must be a list, not a map"},
		{"", "Tags: [{Key: a, Value: 7}]", "Tags[0].Value", "put it in quotes"},
		{resource, "MaxCount: many", resource + ".MaxCount", "must be a whole number, not text"},
		{"HeadNode.Networking", `SubnetId: "{{ Subnet }}"`, "HeadNode.Networking.SubnetId", "nothing fills {{Subnet}} in: write ${Subnet}"},
		{resource, "MaxCount: true", resource + ".MaxCount", "must be a whole number"},
		{resource, "MaxCount: 1.5", resource + ".MaxCount", "not a fraction"},
		{resource, `MaxCount: "0"`, resource + ".MaxCount", "must be at least 1"},
		{resource, "SchedulableMemory: 99999999999999999999", resource + ".SchedulableMemory", "too large"},
		{resource, "SpotPrice: NaN", resource + ".SpotPrice", "must be a number"},
		{resource, "Efa: {Enabled: 2}", resource + ".Efa.Enabled", "must be true or false"},
		{"HeadNode.Networking", "ElasticIp: [a]", "HeadNode.Networking.ElasticIp", "true, false or text"},
		{queue, "CapacityType: spot", queue + ".CapacityType", "did you mean SPOT?"},
		{queue + ".Networking", "SubnetIds: [subnet-11111111, vpc-1]", queue + ".Networking.SubnetIds[1]", "a subnet's id"},
		{queue + ".Networking", "SubnetIds: []", queue + ".Networking.SubnetIds", "at least 1"},
		{"", "Tags: [{Key: " + strings.Repeat("é", 129) + ", Value: v}]", "Tags[0].Key", "at most 128 characters"},
		{"", "Monitoring: {Logs: {CloudWatch: {RetentionInDays: 2}}}", "Monitoring.Logs.CloudWatch.RetentionInDays", "1827 or 3653, not 2"},
		{"HeadNode", "LocalStorage: {RootVolume: {VolumeType: gp4}}", "HeadNode.LocalStorage.RootVolume.VolumeType", "gp3"},
		{"", "Tags: [{Key: a, Value: v}, {Key: a, Value: w}]", "Tags[1].Key", "already in this list"},
		{queue, `Tags: [{Key: "parallelcluster:x", Value: v}]`, queue + ".Tags[0].Key", "reserved"},
		{resource, "Instances: [{InstanceType: a}]", resource + ".Instances", "together with InstanceType"},
		{queue, "ComputeResources: [{Name: r}]", resource, "has no instance type"},
		{queue, "ComputeResources: [{Name: r, InstanceTyp: a}]", resource + ".InstanceTyp", "did you mean InstanceType?"},
		{queue, "ComputeResources: [{Name: r, Instances: [{InstanceType: a}, {InstanceType: a}]}]", resource + ".Instances[1].InstanceType", "already"},
		{queue, "CapacityReservationTarget: {}", queue + ".CapacityReservationTarget", "names no reservation"},
		{
			"HeadNode.Networking", "SecurityGroups: [sg-11111111], AdditionalSecurityGroups: [sg-22222222]",
			"HeadNode.Networking.AdditionalSecurityGroups", "together with SecurityGroups",
		},
		{queue, `Iam: {InstanceRole: "arn:aws:iam::1:role/r", S3Access: [{BucketName: b}]}`, queue + ".Iam.S3Access", "together with InstanceRole"},
		{"HeadNode", "CustomActions: {OnNodeStart: {Script: s, Sequence: []}}", "HeadNode.CustomActions.OnNodeStart.Sequence", "together"},
		{"HeadNode", "CustomActions: {OnNodeStart: {Args: []}}", "HeadNode.CustomActions.OnNodeStart", "nothing to run"},
		{"", "DevSettings: {Cookbook: {ExtraChefAttributes: '{'}}", "DevSettings.Cookbook.ExtraChefAttributes", "JSON"},
		{"", "SharedStorage: [{Name: s, MountDir: /NONE, StorageType: Ebs}]", entry + ".MountDir", "NONE"},
		{"", storage("StorageType: Efs, EbsSettings: {Size: 1}"), entry + ".EbsSettings", "takes EfsSettings"},
		{"", storage("StorageType: Efs, EfsSettings: 3"), entry + ".EfsSettings", "must be a map"},
		{"", storage("StorageType: FsxOntap"), entry + ".FsxOntapSettings", "is required"},
		{"", storage("StorageType: Efs, EfsSettings: {FileSystemId: fs-11111111, Encrypted: false}"), entry + ".EfsSettings.Encrypted", "existing"},
		{"", storage("StorageType: Efs, EfsSettings: {FileSystemId: fs-11111111, Colour: red}"), entry + ".EfsSettings.Colour", "unknown"},
		{"", storage("StorageType: Efs, EfsSettings: {ThroughputMode: provisioned}"), entry + ".EfsSettings.ProvisionedThroughput", "required"},
		{"", storage("StorageType: Efs, EfsSettings: {ProvisionedThroughput: 5}"), entry + ".EfsSettings.ThroughputMode", "must be provisioned"},
		{
			"", storage("StorageType: FsxLustre, FsxLustreSettings: {BackupId: backup-11111111, StorageCapacity: 1200}"),
			entry + ".FsxLustreSettings.StorageCapacity", "backup",
		},
	} {
		t.Run(test.path, func(t *testing.T) {
			problems := problemsOf(t, with(t, test.section, test.keys))
			if len(problems) != 1 || problems[0].Path != test.path || !strings.Contains(problems[0].Message, test.message) {
				t.Errorf("got %v, want %q", problems, test.message)
			}
		})
	}
}

func TestAllProblemsComeInTheDocumentsOrder(t *testing.T) {
	text := strings.NewReplacer("alinux2023", "alinux", "  InstanceType: c5.large\n", "", "Name: r", "Name: r, MaxCont: 1").Replace(smallest)
	var got []string
	for _, problem := range problemsOf(t, parse(t, text+"Region: [a]\n")) {
		place, _, _ := strings.Cut(problem.String(), ": ")
		got = append(got, place)
	}
	want := []string{
		"Image.Os (line 1, column 13)", "HeadNode.InstanceType (line 2, column 1)",
		resource + ".MaxCont (line 10, column 21)", "Region (line 11, column 1)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestProblemsNeverQuoteSecrets(t *testing.T) {
	for _, args := range []string{"9876", "hunter2", "[9876]", "[[hunter2]]", "[{hunter2: 9876}]", "{hunter2: 9876}"} {
		node := with(t, "HeadNode", "CustomActions: {OnNodeStart: {Script: s, Args: "+args+"}}")
		node.Set("DirectoryService", parse(t, "PasswordSecretArn: hunter2"))
		if text := problemsOf(t, node).Error(); strings.Contains(text, "hunter2") || strings.Contains(text, "9876") {
			t.Errorf("Args: %s gives %s", args, text)
		}
	}
}

func TestWhatIsNoConfig(t *testing.T) {
	for _, node := range []*document.Node{nil, parse(t, "[]"), parse(t, "text")} {
		if text := problemsOf(t, node).Error(); !strings.HasPrefix(text, "the config") || !strings.Contains(text, "a map") {
			t.Errorf("got %s", text)
		}
	}
	problems := problemsOf(t, with(t, "", "Tags: ["+strings.Repeat("1,", 5000)+"]"))
	if len(problems) != 201 || !strings.Contains(problems[200].Message, "first 200") {
		t.Errorf("got %d problems", len(problems))
	}
}

func TestDecodeAcceptsQuotedValuesAndKeepsTheSource(t *testing.T) {
	cluster, err := decode(with(t, resource, `MaxCount: "020", MinCount: 2.0, SpotPrice: ".5", Efa: {Enabled: "yes"}`))
	if err != nil {
		t.Fatal(err)
	}
	r := cluster.Scheduling.SlurmQueues[0].ComputeResources[0]
	if r.MaxCount != 20 || r.MinCount != 2 || *r.SpotPrice != 0.5 || !r.EFA.Enabled {
		t.Errorf("got %+v", r)
	}
	if !r.Given("MaxCount") || r.Given("Tags") || r.Networking.Present() || r.Source().Get("MaxCount").Text != "020" {
		t.Errorf("source: %s", r.Source().CompactJSON())
	}
	if got := r.Networking.PlacementGroup.Path("Name"); got != resource+".Networking.PlacementGroup.Name" {
		t.Errorf("path of an absent section: %s", got)
	}
}

func TestLocate(t *testing.T) {
	node := parse(t, smallest)
	for path, want := range map[string]string{
		"":                          "{1 1}",
		"HeadNode":                  "{2 1}",
		"HeadNode.InstanceType":     "{3 17}",
		"HeadNode.Ssh.KeyName":      "{2 1}",
		resource + ".Name":          "{11 18}",
		"Scheduling.SlurmQueues[7]": "{7 3}",
		"Scheduling.SlurmQueues[q].ComputeResources[r].MaxCount": "{11 11}",
		"Image.Os[": "{1 13}",
	} {
		if got := fmt.Sprint(config.Locate(node, path)); got != want {
			t.Errorf("%q is at %s, want %s", path, got, want)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, queues := range []int{5, 50} {
		node := parse(b, smallest)
		list := node.Get("Scheduling", "SlurmQueues")
		resources := list.Items[0].Get("ComputeResources")
		resources.Items, list.Items = slices.Repeat(resources.Items, 10), slices.Repeat(list.Items, queues)
		b.Run(fmt.Sprint(queues*10, " compute resources"), func(b *testing.B) {
			for b.Loop() {
				if _, err := decode(node); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
