package update

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"clusterform/internal/config"
)

// documentedRules reads the manual's table of fields.
func documentedRules(t *testing.T) map[string]string {
	page, err := os.ReadFile("../../../docs/update-rules.md")
	if err != nil {
		t.Fatal(err)
	}
	fullPaths := map[string]string{
		"Queue": "Scheduling.SlurmQueues", "Resource": "Scheduling.SlurmQueues.ComputeResources",
		"Pool": "LoginNodes.Pools", "Storage": "SharedStorage", "Slurm": "Scheduling.SlurmSettings",
	}
	rules := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| ([^|]+) \\| `(.*)` \\|$").FindAllStringSubmatch(string(page), -1) {
		for path := range strings.SplitSeq(row[2], "`, `") {
			if first, _, _ := strings.Cut(path, "."); fullPaths[first] != "" {
				path = fullPaths[first] + path[len(first):]
			}
			rules[path] = row[1]
		}
	}
	return rules
}

func TestTheManualGivesEveryFieldItsRule(t *testing.T) {
	headings := map[config.Rule]string{
		config.Supported: "Any time", config.Ignored: "Any time",
		config.Unsupported: "Never", config.ReadOnlyBucket: "Never",
		config.QueueStrategy: "New compute nodes", config.FleetStop: "Stopped fleet", config.PoolStop: "Stopped pool",
		config.FleetAndLoginStop: "Stopped fleet and login nodes", config.StorageMount: "Stopped fleet and login nodes",
		config.Resize: "Depends on the change", config.QueueSubnets: "Depends on the change",
		config.PlacementGroupChange: "Depends on the change",
	}
	unused := documentedRules(t)
	var check func(prefix string, section *config.Field, inherited string)
	check = func(prefix string, section *config.Field, inherited string) {
		for _, field := range section.Fields {
			path, documented := prefix+field.Key, inherited
			if own, listed := unused[path]; listed {
				documented = own
				delete(unused, path)
			}
			if field.Kind != config.KindSection && field.Key != section.By && documented != headings[field.Rule] {
				t.Errorf("%s is documented as %q, but its rule is %s", path, documented, field.Rule)
			}
			check(path+".", field, documented)
		}
	}
	check("", commonSchema(), "Never")
	for path := range unused {
		t.Errorf("%s is documented, but is no field", path)
	}
}
