package update

import (
	"slices"
	"strings"
	"sync"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

// Compare lists and judges the differences between the deployed config and the requested one. loginNodesRunning is
// asked about deployed pools by name, and only if a change depends on them. If it is nil, a pool counts as running
// unless its Count is 0. The fleet is taken to be running.
func Compare(deployed, requested *config.Cluster, loginNodesRunning func(pool string) bool) []Change {
	j := newJudge(deployed, requested, loginNodesRunning)
	implied := sync.OnceValues(func() (*document.Node, *document.Node) { return deployed.Implied(), requested.Implied() })
	erased := erasedStorage{}
	var changes []Change
	for _, d := range differences(deployed.Source(), requested.Source(), inTurn) {
		change := d.change()
		j.apply(d, &change)
		erased.mark(d, &change)
		if keys := strings.Split(d.path(), "."); keys[0] == "HeadNode" || keys[0] == "DevSettings" {
			// This also catches a section, such as LocalStorage, that its rule lets come or go with all it holds.
			if before, after := implied(); replaces(d.field, before.Get(keys...), after.Get(keys...)) {
				change.Needs |= NewHeadNode
				change.Remedy = "this would replace the head node and all that is on it; " + undo
			}
		}
		changes = append(changes, change)
	}
	return append(changes, newDefaultQueue(deployed.Scheduling.SlurmQueues, requested.Scheduling.SlurmQueues)...)
}

// newDefaultQueue reports the one case in which the order of named items has an effect of its own: Slurm's default
// partition is the first queue.
func newDefaultQueue(deployed, requested []config.Queue) []Change {
	before, after := deployed[0].Name, requested[0].Name
	has := func(queues []config.Queue, name string) bool {
		return slices.ContainsFunc(queues, func(queue config.Queue) bool { return queue.Name == name })
	}
	if before == after || !has(requested, before) || !has(deployed, after) {
		return nil
	}
	return []Change{{Path: "Scheduling.SlurmQueues", Old: before + " first", New: after + " first"}}
}
