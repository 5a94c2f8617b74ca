package validate

import (
	"maps"
	"slices"

	"clusterform/internal/config"
)

const (
	// mostOwnTags is ParallelCluster's limit on a config's tags for one node.
	mostOwnTags = 40
	// roomForTags is EC2's limit of 50, less those that ParallelCluster puts on a compute node.
	roomForTags = 41
)

func nodeTags(c *check) {
	clusterKeys := c.overrides(nil, c.Config.Tags)
	for _, queue := range queues(c.Config) {
		queueKeys := c.overrides(clusterKeys, queue.Tags)
		for _, r := range resourcesOf(queue) {
			keys := c.overrides(queueKeys, r.Tags)
			added := slices.DeleteFunc(slices.Collect(maps.Keys(c.Tags)), func(key string) bool { return keys[key] != "" })
			if len(keys) > mostOwnTags {
				c.fail(r.Path("Tags"), "with those of the queue and the cluster, these nodes get %d tags: the limit is %d", len(keys), mostOwnTags)
			} else if excess := len(keys) + len(added) - roomForTags; excess > 0 {
				c.fail(r.Path("Tags"), "with those that come from the parent stack, these nodes get more tags than EC2 allows: remove %d", excess)
			}
		}
	}
}

// overrides warns of each tag that replaces an inherited one, and returns the path of every key in effect.
func (c *check) overrides(inherited map[string]string, tags []config.Tag) map[string]string {
	paths := map[string]string{}
	maps.Copy(paths, inherited)
	for _, tag := range tags {
		if path, ok := inherited[tag.Key]; ok {
			c.warn(tag.Path(), "on these nodes it overrides the tag %s of %s: remove one if that is not intended", tag.Key, path)
		}
		paths[tag.Key] = tag.Path()
	}
	return paths
}
