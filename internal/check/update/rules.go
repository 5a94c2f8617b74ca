package update

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

const (
	undo      = "undo the change, or make a new cluster for it"
	stopFleet = "stop the compute fleet"
	strategy  = "set Scheduling.SlurmSettings.QueueUpdateStrategy to "
)

// judge applies the update rules to the differences between two configs.
type judge struct {
	strategy string
	// runningPools names the deployed pools that have login nodes.
	runningPools func() []string
	// keptLustre names a managed Lustre file system that both configs have, or is "".
	keptLustre string
}

func newJudge(deployed, requested *config.Cluster, running func(pool string) bool) *judge {
	j := &judge{strategy: requested.Scheduling.SlurmSettings.QueueUpdateStrategy}
	j.runningPools = sync.OnceValue(func() (names []string) {
		for _, pool := range deployed.LoginNodes.Pools {
			if running == nil && pool.Count > 0 || running != nil && running(pool.Name) {
				names = append(names, pool.Name)
			}
		}
		return names
	})
	storage := func(c *config.Cluster) []*document.Node { return c.Source().Get("SharedStorage").Elements() }
	for _, entry := range inTurn("Name", storage(deployed), storage(requested)) {
		if isManagedLustre(entry.old) && isManagedLustre(entry.new) {
			j.keptLustre = entry.name
		}
	}
	return j
}

func (j *judge) apply(d difference, change *Change) {
	switch d.field.Rule {
	case config.Ignored, config.Supported:
	case config.Unsupported:
		change.require(Unsupported, "ParallelCluster cannot change this in an existing cluster; "+undo)
	case config.ReadOnlyBucket:
		change.require(Unsupported, "a cluster keeps the bucket it was made with, even in a forced update; "+undo)
	case config.FleetStop:
		needFleetStop(change)
	case config.FleetStopOnRemove:
		if !d.added() {
			needFleetStop(change)
		}
	case config.QueueStrategy:
		j.needNewNodes(change)
	case config.Resize:
		if j.strategy != config.StrategyTerminate && !onlyGrows(d) {
			change.require(StoppedFleet, "this can take nodes away from running jobs; "+stopFleet+", or "+strategy+"TERMINATE")
		}
	case config.PlacementGroupChange:
		j.placementGroup(d, change)
	case config.QueueSubnets:
		j.queueSubnets(d, change)
	case config.StorageMount:
		j.storageMount(d, change)
	case config.PoolStop:
		if slices.Contains(j.runningPools(), d.pool.name) {
			needPoolsStopped(change, d.pool.name)
		}
	case config.LoginStop, config.LoginPools:
		if !d.added() {
			needPoolsStopped(change, j.runningPools()...)
		}
	case config.FleetAndLoginStop:
		needFleetStop(change)
		needPoolsStopped(change, j.runningPools()...)
	}
}

func needFleetStop(change *Change) {
	change.require(StoppedFleet, "this cannot change while compute nodes can run; "+stopFleet)
}

func (j *judge) needNewNodes(change *Change) {
	if j.strategy == config.StrategyFleetStop {
		change.require(StoppedFleet, "only new compute nodes get this; "+stopFleet+", or "+strategy+"DRAIN or TERMINATE")
	}
}

func needPoolsStopped(change *Change, pools ...string) {
	if len(pools) > 0 {
		change.require(StoppedLoginNodes, fmt.Sprintf(
			"this cannot change while login nodes run; first deploy Count: 0 for the pool %s", strings.Join(pools, " and for ")))
	}
}

// onlyGrows reports whether a resize keeps every node. MinCount may move only along with MaxCount, and by no more,
// so that there are no fewer dynamic nodes.
func onlyGrows(d difference) bool {
	switch d.key {
	case "MaxCount":
		return growth(d.resource, "MaxCount") >= 0
	case "MinCount":
		maxCount := computeResourceField("MaxCount")
		return !equal(maxCount, d.resource.old.Get("MaxCount"), d.resource.new.Get("MaxCount")) &&
			growth(d.resource, "MaxCount") >= growth(d.resource, "MinCount")
	default:
		return d.added()
	}
}

func growth(resource pair, key string) float64 {
	field := computeResourceField(key)
	count := func(resource *document.Node) float64 {
		value, _ := strconv.ParseFloat(field.Typed(orDefault(field, resource.Get(key))).Text, 64) // Decode has checked it
		return value
	}
	return count(resource.new) - count(resource.old)
}

func computeResourceField(key string) *config.Field {
	return config.Schema().Child("Scheduling").Child("SlurmQueues").Child("ComputeResources").Child(key)
}

func (j *judge) placementGroup(d difference, change *Change) {
	if hasManagedGroup(d.queue.old, d.resource.old) && !hasManagedGroup(d.queue.new, d.resource.new) {
		change.require(StoppedFleet, "this deletes the cluster's placement group, which must be empty by then; "+stopFleet)
		return
	}
	j.needNewNodes(change)
}

// hasManagedGroup looks at the queue alone if resource is nil.
func hasManagedGroup(queue, resource *document.Node) bool {
	group := unlessEmpty(resource.Get("Networking", "PlacementGroup"))
	if group == nil {
		group = queue.Get("Networking", "PlacementGroup")
	}
	enabled := computeResourceField("Networking").Child("PlacementGroup").Child("Enabled")
	return equal(enabled, group.Get("Enabled"), document.NewBool(true)) &&
		group.Get("Name").Scalar() == "" && group.Get("Id").Scalar() == ""
}

func (j *judge) queueSubnets(d difference, change *Change) {
	dropped := func(subnet *document.Node) bool { return !slices.ContainsFunc(d.new.Items, subnet.Equal) }
	switch {
	case j.keptLustre != "":
		change.require(Unsupported, fmt.Sprintf(
			"a queue's subnets are fixed while the cluster manages the Lustre file system %q; %s", j.keptLustre, undo))
	case slices.ContainsFunc(d.old.Items, dropped):
		j.needNewNodes(change)
	}
}

// storageMount judges a SharedStorage entry that comes or goes, or a change of its MountDir.
func (j *judge) storageMount(d difference, change *Change) {
	isHome := func(entry *document.Node) bool {
		return strings.TrimPrefix(entry.Get("MountDir").Scalar(), "/") == "home"
	}
	entry := d.storage.new
	if entry == nil {
		entry = d.storage.old
	}
	switch {
	case isHome(d.storage.old) || isHome(d.storage.new):
		change.require(Unsupported, "the storage at /home is fixed when a cluster is made; "+undo)
		return
	case d.item == nil:
		needFleetStop(change)
	case !isManaged(entry) && entry.Get("StorageType").Scalar() != config.EBS:
		return // running nodes mount and unmount an existing file system
	default:
		j.needNewNodes(change)
	}
	needPoolsStopped(change, j.runningPools()...)
}
