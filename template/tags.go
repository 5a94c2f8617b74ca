package template

import (
	"fmt"
	"maps"
	"slices"

	"clusterform/internal/config"
	"clusterform/template/cfn"
)

// The tags by which nodes, the cleanup functions and the official CLI find a cluster's resources.
const (
	clusterNameTag     = "parallelcluster:cluster-name"
	versionTag         = "parallelcluster:version"
	nodeTypeTag        = "parallelcluster:node-type"
	queueTag           = "parallelcluster:queue-name"
	computeResourceTag = "parallelcluster:compute-resource-name"
	poolNodeTag        = "parallelcluster:login-nodes-pool-name"
	poolResourceTag    = "parallelcluster:login-nodes-pool"
)

type tags = map[string]string

// clusterTags returns the config's tags, followed by the two that mark a cluster.
func (in Input) clusterTags() []config.Tag {
	users := slices.DeleteFunc(slices.Clone(in.Config.Tags), func(tag config.Tag) bool {
		return tag.Key == clusterNameTag || tag.Key == versionTag
	})
	return append(users, config.Tag{Key: clusterNameTag, Value: in.Name}, config.Tag{Key: versionTag, Value: in.Config.Release.Version})
}

func (c *cluster) stackTags() tags { return tagsOf(c.clusterTags()) }

func tagsOf(list []config.Tag) tags {
	set := make(tags, len(list))
	for _, tag := range list {
		set[tag.Key] = tag.Value
	}
	return set
}

// instanceTags describe a node. Its volumes do not get them.
func (c *cluster) instanceTags(nodeType, architecture string, efa bool) tags {
	count := func(kind storageKind) int { return len(c.mounts.of(kind).ids()) }
	set := tags{
		"Name": nodeType,
		"parallelcluster:attributes": fmt.Sprintf("%s, %s, %s, %s",
			c.Config.Image.OS, c.Config.Scheduling.Scheduler, c.Config.Release.Version, architecture),
		"parallelcluster:networking": "EFA=" + valueIf(efa, "true"),
		"parallelcluster:filesystem": fmt.Sprintf("efs=%d, multiebs=%d, raid=%d, fsx=%d", count(efs), count(ebs), count(raid), count(fsx)),
	}
	if c.Config.AdditionalPackages.IntelSoftware.IntelHPCPlatform {
		set["parallelcluster:intel-hpc"] = "enable_intel_hpc_platform=true"
	}
	return set
}

// tagList merges sets of tags into a Tags property. Later sets win.
func tagList(sets ...tags) []cfn.Map {
	merged := tags{}
	for _, set := range sets {
		maps.Copy(merged, set)
	}
	list := make([]cfn.Map, 0, len(merged))
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		list = append(list, cfn.Map{"Key": key, "Value": merged[key]})
	}
	return list
}

func nameTag(name string) []cfn.Map { return tagList(tags{"Name": name}) }

// launchTags has a launch template tag its instances with all the sets, and their volumes with the shared ones.
func launchTags(instance tags, shared ...tags) []cfn.Map {
	return []cfn.Map{
		{"ResourceType": "instance", "Tags": tagList(append([]tags{instance}, shared...)...)},
		{"ResourceType": "volume", "Tags": tagList(shared...)},
	}
}
