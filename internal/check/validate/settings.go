package validate

import (
	"encoding/json"
	"fmt"
	"strings"
)

func logRotation(c *check) {
	if logs := c.Config.Monitoring.Logs; logs.Rotation.Enabled && !logs.CloudWatch.Enabled {
		c.warn(logs.Rotation.Path("Enabled"), "with CloudWatch off, rotation erases the only copy of old logs: set it to false to keep them")
	}
}

func detailedMonitoring(c *check) {
	if monitoring := c.Config.Monitoring; monitoring.DetailedMonitoring {
		c.warn(monitoring.Path("DetailedMonitoring"), "AWS charges for these metrics on every compute node: remove it if five-minute ones will do")
	}
}

func chefAttributes(c *check) {
	const key = "in_place_update_on_fleet_enabled"
	cookbook := c.Config.DevSettings.Cookbook
	if cookbook.ExtraChefAttributes == "" {
		return
	}
	path := cookbook.Path("ExtraChefAttributes")
	var attributes any
	if err := json.Unmarshal([]byte(cookbook.ExtraChefAttributes), &attributes); err != nil {
		c.fail(path, "it is not JSON (%v): write a JSON object", err)
	}
	top, _ := attributes.(map[string]any)
	cluster, _ := top["cluster"].(map[string]any)
	switch value := strings.ToLower(fmt.Sprint(cluster[key])); {
	case cluster[key] == nil || value == "true":
	case value == "false":
		c.warn(path, "with cluster.%s off, running nodes get an update only by being replaced: choose the QueueUpdateStrategy with that in mind", key)
	default:
		c.fail(path, "cluster.%s is a switch: give true or false", key)
	}
}
