package update

import (
	"slices"
	"strings"
	"sync"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

// Deployed is what is known of a running cluster. Only Config is required.
type Deployed struct {
	Config *config.Cluster
	Region string
	// Template is the stack's. It says better than the config what storage the cluster manages.
	Template *document.Node
	// LoginNodesRunning is asked about deployed pools by name, and only if a change depends on them. If it is nil,
	// a pool counts as running unless its Count is 0.
	LoginNodesRunning func(pool string) bool
	// HeadNodeResized says that the requested HeadNode.InstanceType only follows a resize that was done by hand.
	HeadNodeResized bool
}

// Compare lists and judges the differences between the deployed config and the requested one, which is of the same
// release. The fleet is taken to be running.
func (deployed Deployed) Compare(requested *config.Cluster) []Change {
	j, current := newJudge(deployed, requested), deployed.Config
	implied := sync.OnceValues(func() (*document.Node, *document.Node) { return current.Implied(), requested.Implied() })
	storage := managedStorageOf(deployed.Template, current.Source())
	shrunk, replaced := map[string]string{}, map[string]bool{}
	var changes []Change
	for _, d := range releaseDifferences(current, requested, inTurn) {
		change := d.change()
		if deployed.HeadNodeResized && change.Path == headNodeType {
			changes = append(changes, change)
			continue
		}
		change.alternative = alternativeTo(d, requested)
		j.apply(d, &change)
		storage.mark(d, &change)
		if d.shrinksStorage() {
			shrunk[change.Path] = d.storage.name
		} else if d.storage.name != "" && replaces(d.field, d.old, d.new) {
			replaced[d.storage.name] = true
		}
		if keys := strings.Split(d.path(), "."); keys[0] == "HeadNode" || keys[0] == "DevSettings" {
			// This also catches a section, such as LocalStorage, that its rule lets come or go with all it holds.
			if before, after := implied(); replaces(d.field, before.Get(keys...), after.Get(keys...)) {
				change.ReplacesHeadNode()
			}
		}
		changes = append(changes, change)
	}
	for i, change := range changes {
		// Storage that is replaced can have any size.
		if name, shrinks := shrunk[change.Path]; shrinks && !replaced[name] {
			changes[i].Impossible = true
			changes[i].require(Unsupported, "AWS cannot shrink storage, not even in a forced update; keep the larger size")
		}
	}
	return append(changes, newDefaultQueue(current.Scheduling.SlurmQueues, requested.Scheduling.SlurmQueues)...)
}

// Unchanged reports whether Compare finds no difference between two configs.
func Unchanged(deployed, requested *config.Cluster) bool {
	return Same(deployed.Source(), requested.Source()) &&
		newDefaultQueue(deployed.Scheduling.SlurmQueues, requested.Scheduling.SlurmQueues) == nil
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
