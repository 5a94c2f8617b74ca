package template_test

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"clusterform/internal/document"
	"clusterform/internal/facts"
	"clusterform/internal/release"
	"clusterform/internal/testkit/randomconfig"
	"clusterform/template"
)

const firstQueue = "Scheduling.SlurmQueues.0."

func eachMix(t *testing.T, check func(*testing.T, template.Input)) {
	for seed := range 40 {
		r := release.All()[seed%len(release.All())]
		in := inputFor(r, randomconfig.ConfigFor(r, uint64(seed)))
		t.Run(fmt.Sprint(r, " seed ", seed), func(t *testing.T) { check(t, in) })
	}
}

func TestSameInputGivesSameBytes(t *testing.T) {
	eachMix(t, func(t *testing.T, in template.Input) {
		if !reflect.DeepEqual(compile(t, in), compile(t, in)) {
			t.Error("the templates differ between two runs")
		}
		if !reflect.DeepEqual(must(template.NodeFiles(in)), must(template.NodeFiles(in))) {
			t.Error("the node files differ between two runs")
		}
	})
}

// references returns what the Ref and Fn::GetAtt below a node name, pseudo parameters aside.
func references(node *document.Node) (names []string) {
	if name := node.Get("Ref").Scalar(); name != "" && !strings.HasPrefix(name, "AWS::") {
		return []string{name}
	}
	if target := node.Get("Fn::GetAtt"); target != nil {
		return []string{target.Items[0].Text}
	}
	for _, item := range node.Get("DependsOn").Elements() {
		names = append(names, item.Text)
	}
	for _, item := range node.Items {
		names = append(names, references(item)...)
	}
	for _, field := range node.Fields {
		names = append(names, references(field.Value)...)
	}
	return names
}

func checkReferences(t *testing.T, out template.Output) {
	t.Helper()
	for _, file := range append(out.Nested, out.Root) {
		body := must(document.ParseStored(file.Body))
		for _, name := range references(body) {
			if body.Get("Resources", name) == nil && body.Get("Parameters", name) == nil {
				t.Errorf("%s refers to %s, which it does not declare", body.Get("Description").Text, name)
			}
		}
	}
}

func TestEveryReferenceIsDeclared(t *testing.T) {
	eachMix(t, func(t *testing.T, in template.Input) { checkReferences(t, compile(t, in)) })
}

func TestUsersTextStaysText(t *testing.T) {
	const text = "a \"b\" 'c' \\d ${AWS::Region} ${!e} $(f)\né😀 {{resolve:ssm:secret}}"
	quoted := strconv.Quote(text)
	out := compile(t, input(load("rich", edits{
		"DirectoryService.DomainReadOnlyUser":      quoted,
		"DirectoryService.AdditionalSssdConfigs":   `{Ref: HeadNode}`,
		"DevSettings.NodePackage":                  quoted,
		"DevSettings.Cookbook.ExtraChefAttributes": strconv.Quote(`{"note":` + quoted + `}`),
		"HeadNode.CustomActions.OnNodeStart":       `{Script: "https://example.org/a.sh", Args: [` + quoted + `]}`,
	})))
	for _, file := range append(out.Nested, out.Root) {
		for _, interpreted := range []string{"{{resolve:", "Fn::Sub"} {
			if strings.Contains(string(file.Body), interpreted) {
				t.Errorf("%s holds %s", file.Name, interpreted)
			}
		}
	}
	dna := headFile(t, out, "/tmp/dna.json").Get("cluster")
	wantValue(t, "the directory's user", at(dna, "directory_service.domain_read_only_user"), quoted)
	wantValue(t, "the settings of SSSD", at(dna, "directory_service.additional_sssd_configs"), `{Ref: HeadNode}`)
	wantValue(t, "the node package", dna.Get("custom_node_package"), quoted)
	wantValue(t, "the extra attribute", headFile(t, out, "/tmp/extra.json").Get("note"), quoted)
}

// manyQueues has one compute resource in each queue.
func manyQueues(count int) *document.Node {
	settings := load("plain")
	queues := at(settings, "Scheduling.SlurmQueues")
	for i := 1; i < count; i++ {
		queue := queues.Items[0].Clone()
		queue.Set("Name", document.NewString(fmt.Sprint("work", i)))
		queues.Items = append(queues.Items, queue)
	}
	return settings
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for want, settings := range map[string]*document.Node{
		"Scheduling.SlurmQueues: 500 compute resources pass the limit of 100": manyQueues(500),
		"LoginNodes.Pools[0].Name: the pool's target group":                   load("rich", edits{"LoginNodes.Pools.0.Name": "a_b"}),
		"Scheduling.SlurmQueues: the template needs":                          manyQueues(100),
		"Tags[0].Value: a stack's tag":                                        load("plain", edits{"Tags": `[{Key: a, Value: ""}]`}),
		"DevSettings.ClusterTemplate":                                         load("plain", edits{"DevSettings.ClusterTemplate": "s3://b/t.yaml"}),
		"Monitoring.Logs.CloudWatch.Enabled":                                  load("rich", edits{"Monitoring.Logs.CloudWatch.Enabled": "false"}),
		"Scheduling.SlurmQueues[0].Tags[0].Value: CloudFormation would resolve": load("plain", edits{
			firstQueue + "Tags": `[{Key: a, Value: "{{resolve:ssm:secret}}"}]`,
		}),
		"Scheduling.SlurmQueues[1].ComputeResources[0]: the names": load("rich", edits{
			firstQueue + "Name": "cheapa", firstQueue + "ComputeResources.0.Name": "ny",
		}),
	} {
		if _, err := template.Compile(input(settings)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want an error that starts with %q", err, want)
		}
	}
}

// The official release's template passes 1 MB at 63 such queues.
func TestAsManyQueuesFitAsInTheOfficialRelease(t *testing.T) {
	out := compile(t, input(manyQueues(65)))
	if got := len(ofType(out.Nested[0], "AWS::EC2::LaunchTemplate")); got != 65 {
		t.Errorf("got %d launch templates", got)
	}
}

func TestUltraserver(t *testing.T) {
	const block = "cr-0123456789abcdef0"
	for efa, want := range map[string]string{"true": "0: 1:efa-only 2:efa 3:efa-only", "false": "0: 2:"} {
		in := input(load("plain", edits{firstQueue + "CapacityType": "CAPACITY_BLOCK", firstQueue + "ComputeResources": `[{Name: gb,
			InstanceType: p6e-gb200.36xlarge, Efa: {Enabled: ` + efa + `}, CapacityReservationTarget: {CapacityReservationId: ` + block + `}}]`}))
		in.Facts.CapacityBlocks = map[string]facts.CapacityBlock{block: {Size: 18}, "cr-unused": {Size: 9}}
		out := compile(t, in)
		data := at(ofType(out.Nested[0], "AWS::EC2::LaunchTemplate")[0].Value, "Properties.LaunchTemplateData")
		var cards []string
		for _, card := range data.Get("NetworkInterfaces").Items {
			cards = append(cards, card.Get("NetworkCardIndex").Text+":"+card.Get("InterfaceType").Scalar())
		}
		if got := strings.Join(cards, " "); got != want {
			t.Errorf("with EFA %s the cards are %q, want %q", efa, got, want)
		}
		wantValue(t, "the market", data.Get("InstanceMarketOptions"), `{MarketType: capacity-block}`)
		wantValue(t, "the block sizes", at(headFile(t, out, "/tmp/dna.json"), "cluster.p6egb200_block_sizes"), `"18"`)
	}
}

func TestOtherPartitionsNameNoCommercialARN(t *testing.T) {
	for _, region := range []string{"cn-north-1", "us-gov-west-1"} {
		in := input(load("plain"))
		in.Region = region
		out := compile(t, in)
		for _, file := range append(out.Nested, out.Root) {
			if strings.Contains(string(file.Body), "arn:aws:") {
				t.Errorf("in %s, %s holds an ARN of the aws partition", region, file.Name)
			}
		}
	}
}

func TestNodeFiles(t *testing.T) {
	in := input(load("rich", edits{firstQueue + "ComputeResources": `[{Name: reserved, CapacityReservationTarget: {CapacityReservationId: cr-1}}]`}))
	files := must(template.NodeFiles(in))
	implied, types := must(document.Parse(files[0].Body)), must(document.Parse(files[1].Body))
	wantValue(t, "the tags", implied.Get("Tags"),
		`[{Key: team, Value: climate}, {Key: "parallelcluster:cluster-name", Value: sim}, {Key: "parallelcluster:version", Value: 3.14.2}]`)
	wantValue(t, "the reservation's type", at(implied, firstQueue+"ComputeResources.0.InstanceType"), "m6i.large")
	wantValue(t, "the instance types", types,
		`{m6i.large: {InstanceType: m6i.large}, m6i.4xlarge: {InstanceType: m6i.4xlarge}, m5.4xlarge: {InstanceType: m5.4xlarge}}`)
	parameters := must(document.Parse(compile(t, in).Root.Body)).Get("Parameters")
	for _, file := range files {
		if parameters.Get(file.VersionParameter) == nil {
			t.Errorf("the stack has no parameter for the version of %s", file.Name)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, queues := range []int{1, 5, 50} {
		in := input(manyQueues(queues))
		b.Run(fmt.Sprint(queues, " queues"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				compile(b, in)
			}
		})
	}
}

func BenchmarkNodeFiles(b *testing.B) {
	in := input(manyQueues(50))
	b.ReportAllocs()
	for b.Loop() {
		must(template.NodeFiles(in))
	}
}
