package tags

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"clusterform/internal/document"
)

func parse(t *testing.T, text string) *document.Node {
	t.Helper()
	node, err := document.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func TestAddToLetsTheConfigWinAndLeavesItUntouched(t *testing.T) {
	config := parse(t, "Tags: [{Key: team, Value: mine}]")
	before := config.Clone()
	got := OfConfig(Set{"team": "parent", "app": "tides"}.AddTo(config))
	if want := (Set{"team": "mine", "app": "tides"}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !config.Equal(before) {
		t.Errorf("the original became %s", config.CompactJSON())
	}
}

func TestAddToLeavesAMalformedConfigForItsDecoder(t *testing.T) {
	for _, text := range []string{"Tags: text", "Tags: {a: b}", "[1]"} {
		if config := parse(t, text); (Set{"a": "b"}).AddTo(config) != config {
			t.Errorf("%s was changed", text)
		}
	}
}

func TestProvided(t *testing.T) {
	own := parse(t, "Tags: [{Key: project, Value: tides}]")
	added := Set{"app": "a", "zone": "z", "clusterform:parent": "p"}
	for name, test := range map[string]struct {
		deployed     *document.Node
		parent, want Set
	}{
		"what AddTo added, after the parent has lost it": {deployed: added.AddTo(own), want: added},
		"none of the user's":                             {deployed: own, parent: Set{"project": "other"}},
		"one that the parent has too":                    {deployed: own, parent: Set{"project": "tides"}, want: Set{"project": "tides"}},
		"any under the official resource": {
			deployed: Set{officialResource: "cluster"}.AddTo(own),
			want:     Set{"project": "tides", officialResource: "cluster"},
		},
	} {
		if got := Provided(test.deployed, test.parent); !maps.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestUsableDropsReservedTags(t *testing.T) {
	got := Usable(Set{"aws:cloudformation:stack-id": "x", "AWS:y": "y", Version: "3", officialResource: "cluster", "team": "t"})
	if want := (Set{officialResource: "cluster", "team": "t"}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCheckRefusesAForgedOwner(t *testing.T) {
	config := parse(t, "Tags: [{Key: 'clusterform:parent', Value: theirs}]")
	for _, added := range []Set{nil, {"clusterform:parent": "ours"}} {
		if err := Check(config, added); err == nil || !strings.Contains(err.Error(), "Tags[clusterform:parent]") {
			t.Errorf("with %v: got %v", added, err)
		}
	}
	if err := Check(config, Set{"clusterform:parent": "theirs"}); err != nil {
		t.Errorf("a config copied from the cluster: %v", err)
	}
}

func TestCheckCountsEveryTagOnce(t *testing.T) {
	config, added := parse(t, "Tags: [{Key: t0, Value: mine}]"), Set{}
	for i := range 48 {
		added[fmt.Sprint("t", i)] = "parent"
	}
	if err := Check(config, added); err != nil {
		t.Errorf("50 tags: %v", err)
	}
	added["extra"] = "parent"
	if err := Check(config, added); err == nil || !strings.Contains(err.Error(), "51 tags") {
		t.Errorf("51 tags: got %v", err)
	}
}
