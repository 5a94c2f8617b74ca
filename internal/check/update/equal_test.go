package update

import (
	"testing"

	"pgregory.net/rapid"

	"clusterform/internal/document"
	"clusterform/internal/release"
	"clusterform/internal/testkit/randomconfig"
)

func TestWithDeployedTypes(t *testing.T) {
	deployed := parse(t, `
HeadNode: {LocalStorage: {RootVolume: {Size: "200", Encrypted: true}}, Future: {Level: 3}}
Scheduling:
  AwsBatchQueues:
    - {Name: a, ComputeResources: [{Name: r, MaxvCpus: "4", MinvCpus: "0"}]}
    - {Name: b, ComputeResources: [{Name: r, MaxvCpus: 4}]}`)
	requested := parse(t, `
HeadNode: {LocalStorage: {RootVolume: {Size: 200, Encrypted: "true"}}, Future: {Level: "3"}}
Scheduling:
  AwsBatchQueues:
    - {Name: b, ComputeResources: [{Name: r, MaxvCpus: "4"}]}
    - {Name: a, ComputeResources: [{Name: r, MaxvCpus: 8, MinvCpus: 0}]}`)
	want := parse(t, `
HeadNode: {LocalStorage: {RootVolume: {Size: "200", Encrypted: true}}, Future: {Level: 3}}
Scheduling:
  AwsBatchQueues:
    - {Name: b, ComputeResources: [{Name: r, MaxvCpus: 4}]}
    - {Name: a, ComputeResources: [{Name: r, MaxvCpus: 8, MinvCpus: "0"}]}`)
	untouched := requested.Clone()
	if got := WithDeployedTypes(deployed, requested); !got.Equal(want) || !requested.Equal(untouched) {
		t.Errorf("got %s", got.CompactJSON())
	}
	if got := verdicts(Differences(deployed, requested)); got != "Scheduling.AwsBatchQueues[a].ComputeResources[r].MaxvCpus: nothing" {
		t.Errorf("differences: %s", got)
	}
}

func TestArgsOfAnotherReleaseAreHidden(t *testing.T) {
	changes := Differences(parse(t, "{}"), parse(t, "Future: {Hooks: [{Args: [hunter2]}]}"))
	if len(changes) != 1 || changes[0].New != `{"Hooks":[{"Args":"(hidden)"}]}` {
		t.Errorf("got %+v", changes)
	}
}

// disguise quotes some scalars and shuffles all keys.
func disguise(t *rapid.T, node *document.Node) {
	if isScalar(node) && node.Kind != document.String && rapid.Bool().Draw(t, "quoted") {
		node.Kind = document.String
	}
	for _, item := range node.Items {
		disguise(t, item)
	}
	for _, entry := range node.Fields {
		disguise(t, entry.Value)
	}
	if len(node.Fields) > 1 {
		node.Fields = rapid.Permutation(node.Fields).Draw(t, "order")
	}
}

func TestQuotesAndKeyOrderAreNeverAChange(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		deployed := randomconfig.ConfigFor(release.Default(), rapid.Uint64().Draw(r, "seed"))
		requested := deployed.Clone()
		disguise(r, deployed)
		disguise(r, requested)
		if changes := compare(decode(t, deployed), decode(t, requested), nil); len(changes) > 0 || !Same(deployed, requested) {
			r.Fatalf("changes: %s", verdicts(changes))
		}
		if got := WithDeployedTypes(deployed, requested); !got.Equal(deployed) {
			r.Fatalf("sent as %s", got.CompactJSON())
		}
	})
}
