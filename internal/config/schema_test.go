package config_test

import (
	"slices"
	"strings"
	"testing"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/release"
	"clusterform/internal/testkit/randomconfig"
)

// unusedFields returns the declared paths that no config has.
func unusedFields(t *testing.T, r *release.Release, configs []*document.Node) map[string]*config.Field {
	unused := declarations(r)
	var mark func(prefix string, node *document.Node)
	mark = func(prefix string, node *document.Node) {
		for _, item := range node.Items {
			mark(prefix, item)
		}
		for _, entry := range node.Fields {
			delete(unused, prefix+entry.Key)
			mark(prefix+entry.Key+".", entry.Value)
		}
	}
	for _, node := range configs {
		if _, err := config.DecodeFor(r, node); err != nil {
			t.Fatal(err)
		}
		mark("", node)
	}
	// A cluster with a template of its own is not compiled.
	delete(unused, "DevSettings.ClusterTemplate")
	return unused
}

func TestTheCreateCasesCoverTheSchema(t *testing.T) {
	for _, r := range release.All() {
		cases := slices.DeleteFunc(createCases(t), func(node *document.Node) bool {
			_, err := config.DecodeFor(r, node)
			return err != nil && strings.Contains(err.Error(), "this config is read as")
		})
		for path := range unusedFields(t, r, cases) {
			if _, below, isAction := strings.Cut(path, ".OnNode"); !isAction || !strings.Contains(below, ".") {
				t.Errorf("no case in conformance/cases/create has %s for %s", path, r)
			}
		}
	}
}

func TestTheMixesCoverTheSchema(t *testing.T) {
	for _, r := range []*release.Release{release.Default(), release.Newest()} {
		var configs []*document.Node
		for seed := range uint64(300) {
			configs = append(configs, randomconfig.ConfigFor(r, seed))
		}
		for path := range unusedFields(t, r, configs) {
			if path != "DevSettings.InstanceTypesData" {
				t.Errorf("no mix for %s sets %s", r, path)
			}
		}
		if !randomconfig.ConfigFor(r, 7).Equal(configs[7]) {
			t.Error("a seed gives another config the second time")
		}
	}
}

func TestJSONSchema(t *testing.T) {
	root := config.JSONSchemaOf(release.Newest())
	property := func(path string) *document.Node {
		node := root
		for key := range strings.SplitSeq(path, ".") {
			if items := node.Get("items"); items != nil {
				node = items
			}
			node = node.Get("properties", key)
		}
		return node
	}
	for path := range declarations(release.Newest()) {
		if property(path).Get("type") == nil {
			t.Errorf("%s has no type", path)
		}
	}
	for path, want := range map[string]string{
		"Scheduling.SlurmQueues.ComputeResources.MaxCount": "{type: integer, minimum: 1, default: 10}",
		"Scheduling.SlurmSettings.CustomSlurmSettings":     "{type: array, items: {type: object}}",
		"HeadNode.Networking.ElasticIp":                    "{type: [string, boolean]}",
		"Tags.Key":                                         "{type: string, maxLength: 128}",
		"SharedStorage.EbsSettings.Raid": `{type: object, additionalProperties: false, required: [Type], properties: {
			Type: {type: integer, enum: [0, 1]}, NumberOfVolumes: {type: integer, minimum: 2, maximum: 5, default: 2}}}`,
	} {
		if got := property(path); !got.Equal(parse(t, want)) {
			t.Errorf("%s: %s", path, got.CompactJSON())
		}
	}
	subnets := property("LoginNodes.Pools.Networking.SubnetIds")
	if subnets.Get("maxItems").Scalar() != "1" || !strings.HasPrefix(subnets.Get("items", "pattern").Scalar(), "^subnet-") {
		t.Errorf("SubnetIds: %s", subnets.CompactJSON())
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(smallest))
	for seed := range uint64(5) {
		f.Add(randomconfig.ConfigFor(release.Default(), seed).CompactJSON())
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		node, err := document.Parse(text)
		if err != nil {
			return
		}
		cluster, err := decode(node)
		restored, restoredErr := decode(config.Restore(node))
		if (err == nil) != (restoredErr == nil) || err == nil && !config.Restore(cluster.Implied()).Equal(restored.Implied()) {
			t.Errorf("Restore changes the meaning: %v, then %v", err, restoredErr)
		}
	})
}
