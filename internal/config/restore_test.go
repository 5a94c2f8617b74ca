package config_test

import (
	"testing"

	"pgregory.net/rapid"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/release"
	"clusterform/internal/testkit/randomconfig"
)

func TestRestore(t *testing.T) {
	for given, want := range map[string]string{
		`HeadNode: {LocalStorage: {RootVolume: {Size: "200", Encrypted: "true"}}}`: `{"HeadNode":{"LocalStorage":{"RootVolume":{"Size":200,"Encrypted":true}}}}`,
		`HeadNode: {Networking: {ElasticIp: "false"}}`:                             `{"HeadNode":{"Networking":{"ElasticIp":false}}}`,
		`HeadNode: {Networking: {ElasticIp: "192.0.2.1"}}`:                         `{"HeadNode":{"Networking":{"ElasticIp":"192.0.2.1"}}}`,
		`HeadNode: {Dcv: {Port: "0x10", Enabled: "maybe"}, Future: "1"}`:           `{"HeadNode":{"Dcv":{"Port":"0x10","Enabled":"maybe"},"Future":"1"}}`,
		`Tags: [{Key: "true", Value: "007"}]`:                                      `{"Tags":[{"Key":"true","Value":"007"}]}`,
		`Scheduling: {SlurmQueues: [{CustomSlurmSettings: {MaxCount: "1"}}]}`:      `{"Scheduling":{"SlurmQueues":[{"CustomSlurmSettings":{"MaxCount":"1"}}]}}`,
		`Scheduling: {SlurmQueues: [{ComputeResources: [{SpotPrice: "1.10"}]}]}`:   `{"Scheduling":{"SlurmQueues":[{"ComputeResources":[{"SpotPrice":1.10}]}]}}`,
		`Scheduling: {AwsBatchQueues: [{ComputeResources: [{MaxvCpus: "08"}]}]}`:   `{"Scheduling":{"AwsBatchQueues":[{"ComputeResources":[{"MaxvCpus":8}]}]}}`,
	} {
		node := parse(t, given)
		if got := string(config.Restore(node).CompactJSON()); got != want || !node.Equal(parse(t, given)) {
			t.Errorf("%s becomes %s", given, got)
		}
	}
}

// erase turns scalars into text, as CloudFormation does.
func erase(node *document.Node) {
	visit(node, func(node *document.Node) {
		if node.Kind == document.Number || node.Kind == document.Bool {
			node.Kind = document.String
		}
	})
}

func TestErasedTypesComeBack(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		original := randomconfig.ConfigFor(release.Default(), rapid.Uint64().Draw(r, "seed"))
		visit(original, func(node *document.Node) { // free-form maps mean their text
			for _, key := range []string{"CustomSlurmSettings", "AdditionalSssdConfigs"} {
				if freeForm := node.Get(key); freeForm != nil {
					erase(freeForm)
				}
			}
		})
		erased := original.Clone()
		erase(erased)
		if restored := config.Restore(erased); string(restored.CompactJSON()) != string(original.CompactJSON()) {
			r.Fatalf("restored as %s\nfrom %s", restored.CompactJSON(), original.CompactJSON())
		}
		if !config.Restore(implied(t, erased)).Equal(implied(t, original)) {
			r.Fatalf("decodes differently without its types: %s", original.CompactJSON())
		}
	})
}
