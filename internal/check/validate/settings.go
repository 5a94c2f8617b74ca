package validate

import (
	"encoding/json"
	"fmt"
	"strings"

	"clusterform/internal/release"
)

func logRotation(c *check) {
	if logs := c.Config.Monitoring.Logs; logs.Rotation.Enabled && !logs.CloudWatch.Enabled {
		c.warn(logs.Rotation.Path("Enabled"), "with CloudWatch Logs disabled, rotation deletes the only copy of old logs: set it to false to keep them")
	}
}

func detailedMonitoring(c *check) {
	if monitoring := c.Config.Monitoring; monitoring.DetailedMonitoring {
		c.warn(monitoring.Path("DetailedMonitoring"), "detailed monitoring is charged for every compute node: remove it if five-minute metrics are enough")
	}
}

// chefSwitches are the Chef attributes that are true or false, each with its risky value and what that leads to.
var chefSwitches = []struct {
	releases         release.Span
	key, risky, risk string
}{
	{
		release.Span{Since: "3.14.1", Until: "3.16.0"}, "in_place_update_on_fleet_enabled", "false",
		"running nodes get an update only by being replaced: choose the QueueUpdateStrategy with that in mind",
	},
	{release.Since("3.15.0"), "cluster_readiness_check_enabled", "false", unreadyNodes},
	{release.Since("3.15.0"), "cluster_readiness_check_ignore_failure", "true", unreadyNodes},
}

const unreadyNodes = "a create or update can succeed while some nodes lack the config: remove it unless you accept that"

func chefAttributes(c *check) {
	const shortestReconfigure = 301
	cookbook := c.Config.DevSettings.Cookbook
	if cookbook.ExtraChefAttributes == "" {
		return
	}
	path := cookbook.Path("ExtraChefAttributes")
	var attributes any
	if err := json.Unmarshal([]byte(cookbook.ExtraChefAttributes), &attributes); err != nil {
		c.fail(path, "it is not JSON (%v): write a JSON object", err)
		return
	}
	for _, s := range chefSwitches {
		value := attribute(attributes, "cluster", s.key)
		switch text := strings.ToLower(fmt.Sprint(value)); {
		case value == nil || !c.Config.Release.Has(s.releases):
		case text == s.risky:
			c.warn(path, "with cluster.%s set to %s, %s", s.key, s.risky, s.risk)
		case text != "true" && text != "false":
			c.fail(path, "cluster.%s is a boolean: give true or false", s.key)
		}
	}
	if attribute(attributes, "cluster", "slurm", "reconfigure_timeout") != nil && c.since("3.15.0") {
		// An int takes neither 600.0 nor "600", and nor does ParallelCluster.
		var typed struct {
			Cluster struct {
				Slurm struct {
					Timeout int `json:"reconfigure_timeout"`
				}
			}
		}
		if json.Unmarshal([]byte(cookbook.ExtraChefAttributes), &typed) != nil || typed.Cluster.Slurm.Timeout < shortestReconfigure {
			c.fail(path, "cluster.slurm.reconfigure_timeout is in seconds: give an integer of %d or more, without quotes", shortestReconfigure)
		}
	}
}

// attribute returns the value at a path of keys in decoded JSON, or nil.
func attribute(value any, keys ...string) any {
	for _, key := range keys {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}
