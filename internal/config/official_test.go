//go:build official

package config_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/release"
	"clusterform/internal/testkit/official"
	"clusterform/internal/testkit/randomconfig"
)

// eachMinorRelease takes the last patch of each, since keys, bounds and defaults have changed only between them.
func eachMinorRelease(t *testing.T, check func(*testing.T, *release.Release)) {
	all := release.All()
	for i, r := range all {
		if i == len(all)-1 || strings.HasSuffix(all[i+1].Version, ".0") {
			t.Run(r.Version, func(t *testing.T) { check(t, r) })
		}
	}
}

// probes holds every value of the mixes, each also damaged and in lists, and values at the edges of every bound.
func probes(t *testing.T, r *release.Release) []*document.Node {
	found := map[string]*document.Node{}
	add := func(node *document.Node) { found[string(node.CompactJSON())] = node }
	text := func(text string) {
		add(document.NewString(text))
		add(document.NewList(document.NewString(text)))
	}
	for seed := range uint64(40) {
		visit(randomconfig.ConfigFor(r, seed), func(node *document.Node) {
			if value := node.Text; node.Kind == document.String && value != "" {
				value = strings.ReplaceAll(value, "\n", " ") // Python's patterns overlook a final line break
				for _, form := range []string{value, value + "0", value[:len(value)-1], "x" + value, strings.ToUpper(value)} {
					text(form)
				}
			}
		})
	}
	for _, edge := range []int{0, 2, 5, 7, 14, 30, 35, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1024, 1827, 3653, 512000, 1<<32 - 1} {
		for _, value := range []int{edge - 2, edge - 1, edge, edge + 1} {
			add(document.NewInt(value))
			add(document.NewString(document.NewInt(value).Text))
		}
	}
	for _, length := range []int{0, 64, 65, 128, 129, 256, 257, 4096, 4097} {
		text(strings.Repeat("a", length))
	}
	for _, item := range []string{"NEW", "sg-12345678", "subnet-12345678"} {
		for _, length := range []int{0, 2, 3, 4, 5, 6, 16, 17} {
			add(document.NewList(slices.Repeat([]*document.Node{document.NewString(item)}, length)...))
		}
	}
	for _, node := range parse(t, `[true, false, null, {}, {a: 1}, [{a: 1}], [1], [null], 10.0, "yes", "off", "T", "n", " 7 ", "007",
		"/", "/a/", "/a/.b", "a\\b", "/a/b\\c", "/a b", "24:00", "23:59", "0:00:00", "8:00:00", "256.0.0.0/8", "10.0.0.0/33", "10.0.0.1",
		"01.0.0.0/8", "a\u2028b", "a\u0085b", "fc-12345678", "fc-1234567", "fs-12345678", "vol-12345678", "snap-12345678", "ami-12345678",
		"backup-1234567", "backup-1234567g", "fsvol-0123456789abcdefg", "alinux2", "ubuntu2004", "centos7"]`).Items {
		add(node)
	}
	return slices.Collect(maps.Values(found))
}

// stricter lists the keys that the official schema lets be absent, only for the release to fail without them.
var stricter = []string{"Dcv.Enabled", "HeadNode.Image.CustomAmi", "SlurmQueues.Image.CustomAmi", "Pools.Image.CustomAmi", ".SlurmQueues", ".ComputeResources"}

func TestDeclarationsMatchOfficial(t *testing.T) { eachMinorRelease(t, compareDeclarations) }

func compareDeclarations(t *testing.T, r *release.Release) {
	var answers map[string]struct {
		Required bool
		By       string
		Takes    []bool
	}
	values := probes(t, r)
	official.AskRelease(t, r.Version, map[string]any{"Probes": values}, &answers)
	for path, field := range declarations(r) {
		want, ok := answers[path]
		delete(answers, path)
		if strings.Contains(path, ".OnNode") && (strings.Contains(path, ".Sequence") || field.Key == "Script") {
			continue // the official schema reads these in code; the test of whole configs covers them
		}
		required := want.Required || slices.ContainsFunc(stricter, func(end string) bool { return strings.HasSuffix(path, end) })
		if !ok || field.Required() != required || field.By != want.By {
			t.Errorf("%s: required %t, by %q; official has it: %t, required %t, by %q", path, field.Required(), field.By, ok, required, want.By)
		}
		if path == "HeadNode.LocalStorage.RootVolume.VolumeType" || path == "HeadNode.Networking.ElasticIp" {
			continue // one is checked by its section, and the official schema takes anything for the other
		}
		for i, takes := range want.Takes {
			if field.Takes(values[i]) != takes {
				t.Errorf("%s: official takes %.60s: %t", path, values[i].CompactJSON(), takes)
				break
			}
		}
	}
	for path := range answers {
		t.Errorf("%s is not declared", path)
	}
}

// damaged returns a mix with one key removed, emptied, or given the value that it has in another mix.
func damaged(r *release.Release, seed uint64) *document.Node {
	random := rand.New(rand.NewPCG(seed, 1))
	sections := func(config *document.Node) (all []*document.Node) {
		visit(config, func(node *document.Node) {
			if len(node.Fields) > 0 {
				all = append(all, node)
			}
		})
		return all
	}
	config := randomconfig.ConfigFor(r, seed)
	own := sections(config)
	section := own[random.IntN(len(own))]
	entry := section.Fields[random.IntN(len(section.Fields))]
	switch random.IntN(3) {
	case 0:
		section.Delete(entry.Key)
	case 1:
		*entry.Value = document.Node{Kind: entry.Value.Kind, Text: map[document.Kind]string{document.Number: "0", document.Bool: "false"}[entry.Value.Kind]}
	default:
		for _, other := range sections(randomconfig.ConfigFor(r, seed+1)) {
			if other.Get(entry.Key) != nil {
				section.Set(other.Fields[0].Key, other.Fields[0].Value)
			}
		}
	}
	return config
}

func TestVerdictsAndImpliedValuesMatchOfficial(t *testing.T) {
	eachMinorRelease(t, compareImpliedValues)
}

func compareImpliedValues(t *testing.T, r *release.Release) {
	configs := createCases(t)
	for seed := range uint64(150) {
		configs = append(configs, damaged(r, seed))
	}
	var answers []json.RawMessage
	official.AskRelease(t, r.Version, map[string]any{"Configs": configs}, &answers)
	for i, given := range configs {
		want := parse(t, string(answers[i]))
		cluster, err := config.DecodeFor(r, given)
		if len(given.Get("Scheduling", "SlurmQueues").Elements()) == 0 {
			want = document.NewNull() // Where the schema takes no queues, their stack has no resources and fails.
		}
		if (err != nil) != (want.Kind == document.Null) {
			t.Errorf("config %d: official accepts it: %t, Decode: %v\n%s", i, want.Kind != document.Null, err, given.CompactJSON())
		} else if err == nil {
			got := cluster.Resolved("us-east-1", func(string) string { return "c5.xlarge" }).Implied()
			reportDifferences(t, "", got, want)
		}
	}
}

func reportDifferences(t *testing.T, path string, got, want *document.Node) {
	t.Helper()
	switch {
	case got.Equal(want):
	case got == nil || want == nil || len(got.Items) != len(want.Items) || len(want.Fields)+len(want.Items) == 0 || got.Kind != want.Kind:
		t.Errorf("%s: implied %.200s (present: %t), official %.200s (present: %t)", path, got.CompactJSON(), got != nil, want.CompactJSON(), want != nil)
	default:
		for _, entry := range slices.Concat(got.Fields, want.Fields) {
			reportDifferences(t, path+"."+entry.Key, got.Get(entry.Key), want.Get(entry.Key))
		}
		for i := range want.Items {
			reportDifferences(t, path+"[]", got.Items[i], want.Items[i])
		}
	}
}
