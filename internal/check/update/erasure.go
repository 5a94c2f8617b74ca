package update

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

// Erasures lists the managed storage that a ParallelCluster API of any release would erase in an update, with one
// StorageDeletion change for each SharedStorage entry.
func Erasures(deployed, requested *document.Node) []Change {
	var changes []Change
	erased := erasedStorage{}
	for _, d := range differences(deployed, requested, inTurn) {
		if change := d.change(); erased.mark(d, &change) {
			changes = append(changes, change)
		}
	}
	// The official releases put a Lustre file system in any one of the queues' subnets, and choose anew at each update.
	before, after := queueSubnets(deployed), queueSubnets(requested)
	if before == after {
		return changes
	}
	for _, entry := range inTurn("Name", deployed.Get("SharedStorage").Elements(), requested.Get("SharedStorage").Elements()) {
		if isManagedLustre(entry.old) && replacementErases(entry) && !erased[entry.name] {
			changes = append(changes, Change{
				Path: "Scheduling", Old: before, New: after, Needs: StorageDeletion, Storage: entry.name,
				Remedy: erasureRemedy("a change of the queues' subnets can replace", entry),
			})
		}
	}
	return changes
}

// erasedStorage holds the names of the entries that already have their StorageDeletion change.
type erasedStorage map[string]bool

// mark makes the change a StorageDeletion if its difference is the first to erase a SharedStorage entry.
func (e erasedStorage) mark(d difference, change *Change) bool {
	entry := d.storage
	if entry.old == nil || !isManaged(entry.old) || e[entry.name] {
		return false
	}
	switch {
	case entry.new == nil && deletes(entry.old):
		change.require(StorageDeletion, erasureRemedy("removing or renaming the entry deletes", entry))
	case entry.new != nil && replacementErases(entry) && replaces(d.field, d.old, d.new):
		change.require(StorageDeletion, erasureRemedy("this replaces", entry))
	default:
		return false
	}
	e[entry.name], change.Storage = true, entry.name
	return true
}

func erasureRemedy(cause string, entry pair) string {
	return fmt.Sprintf("%s the managed storage %q and all its data; to keep the data, first deploy its DeletionPolicy: Retain",
		cause, entry.name)
}

// replacementErases also reads the requested policy, since CloudFormation disposes of a replaced resource by the
// new template.
func replacementErases(entry pair) bool {
	return deletes(entry.old) || entry.new != nil && isManaged(entry.new) && deletes(entry.new)
}

// replaces reports whether a value changes, defaults considered, in a field at or below this one that Replaces.
func replaces(field *config.Field, deployed, requested *document.Node) bool {
	switch {
	case field == nil || field.List:
		return false
	case field.Kind == config.KindSection:
		return slices.ContainsFunc(field.Fields, func(inner *config.Field) bool {
			return replaces(inner, deployed.Get(inner.Key), requested.Get(inner.Key))
		})
	default:
		return field.Replaces && !equal(field, orDefault(field, deployed), orDefault(field, requested))
	}
}

func orDefault(field *config.Field, node *document.Node) *document.Node {
	if node == nil || node.Kind == document.Null {
		return field.Default
	}
	return node
}

func settingsOf(entry *document.Node) *document.Node {
	return entry.Get(entry.Get("StorageType").Scalar() + "Settings")
}

func isManaged(entry *document.Node) bool {
	settings := settingsOf(entry)
	return cmp.Or(settings.Get("VolumeId").Scalar(), settings.Get("FileSystemId").Scalar(), settings.Get("FileCacheId").Scalar()) == ""
}

func isManagedLustre(entry *document.Node) bool {
	return entry.Get("StorageType").Scalar() == config.FSxLustre && isManaged(entry)
}

func deletes(managed *document.Node) bool {
	return cmp.Or(settingsOf(managed).Get("DeletionPolicy").Scalar(), config.Delete) == config.Delete
}

// queueSubnets names the set of subnets that the queues use.
func queueSubnets(cluster *document.Node) string {
	subnets := map[string]bool{}
	for _, list := range []string{"SlurmQueues", "AwsBatchQueues"} {
		for _, queue := range cluster.Get("Scheduling", list).Elements() {
			for _, subnet := range queue.Get("Networking", "SubnetIds").Elements() {
				subnets[subnet.Text] = true
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(subnets)), ", ")
}
