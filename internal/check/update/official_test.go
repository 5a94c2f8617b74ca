//go:build official

package update

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/release"
	"clusterform/internal/testkit/official"
	"clusterform/internal/testkit/randomconfig"
)

type officialCase struct {
	Deployed, Requested      *document.Node
	FleetRuns, LoginNodesRun bool
}

type officialAnswer struct {
	Policies map[string]string
	Verdicts []*struct {
		Refused   []string
		ChangeSet []any
	}
}

func askOfficial(t *testing.T, r *release.Release, cases []officialCase) (answer officialAnswer) {
	t.Helper()
	official.AskRelease(t, r.Version, cases, &answer)
	return answer
}

func TestUpdatesMatchOfficial(t *testing.T) {
	for _, r := range release.All() {
		t.Run(r.Version, func(t *testing.T) {
			compareRules(t, r)
			compareVerdictsAndChangeSets(t, r)
		})
	}
}

func compareRules(t *testing.T, r *release.Release) {
	official := askOfficial(t, r, []officialCase{}).Policies
	var check func(prefix string, section *config.Field)
	check = func(prefix string, section *config.Field) {
		for _, field := range section.Fields {
			// An item's identifying key never changes, and a Sequence changes as its Script would.
			want := official[prefix+strings.Replace(field.Key, "Sequence", "Script", 1)]
			if got := policyName(field.Rule); got != want && field.Key != section.By {
				t.Errorf("%s%s: %s, official %s", prefix, field.Key, got, want)
			}
			if field.Key != "Sequence" {
				check(prefix+field.Key+".", field)
			}
		}
	}
	check("", config.SchemaOf(r))
}

func compareVerdictsAndChangeSets(t *testing.T, r *release.Release) {
	var cases []officialCase
	count := uint64(300)
	if r == release.Default() || r == release.Newest() {
		count = 2000
	}
	for seed := range count {
		deployed, requested := randomconfig.UpdateFor(r, seed)
		if seed%2 == 0 {
			deployed, requested = requested, deployed
		}
		hasPools := len(deployed.Get("LoginNodes", "Pools").Elements()) > 0
		cases = append(cases, officialCase{deployed, requested, seed%5 > 0, hasPools && seed%3 > 0})
	}
	for i, want := range askOfficial(t, r, cases).Verdicts {
		if want == nil {
			continue
		}
		deployed, requested := decodeFor(t, r, cases[i].Deployed), decodeFor(t, r, cases[i].Requested)
		var got struct{ ChangeSet []any }
		if err := json.Unmarshal(ChangeSet(deployed, requested), &got); err != nil {
			t.Fatal(err)
		}
		if got, want := sortedJSON(t, got.ChangeSet), sortedJSON(t, want.ChangeSet); !slices.Equal(got, want) {
			t.Errorf("seed %d: change set\n%s\nofficial\n%s", i, got, want)
		}
		blocking := Unsupported | StoppedLoginNodes
		if cases[i].FleetRuns {
			blocking |= StoppedFleet
		}
		changes := compare(deployed, requested, func(string) bool { return cases[i].LoginNodesRun })
		refused := slices.DeleteFunc(changes, func(change Change) bool { return !change.Needs.Has(blocking) })
		for _, change := range refused {
			if strings.HasSuffix(change.Path, ".MountDir") && change.Needs.Has(Unsupported) {
				continue // the official release guards /home only against an entry that comes or goes
			}
			if !slices.ContainsFunc(want.Refused, func(parameter string) bool { return strings.HasPrefix(change.Path, parameter) }) {
				t.Errorf("seed %d: official accepts %+v", i, change)
			}
		}
		for _, parameter := range want.Refused {
			// The official release lists the Args of an action that becomes a Sequence apart from that action.
			parameter = strings.TrimSuffix(parameter, "Args")
			if !slices.ContainsFunc(refused, func(change Change) bool { return strings.HasPrefix(change.Path, parameter) }) {
				t.Errorf("seed %d: official refuses %s", i, parameter)
			}
		}
	}
}

func sortedJSON(t *testing.T, values []any) (texts []string) {
	t.Helper()
	for _, value := range values {
		text, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	return texts
}
