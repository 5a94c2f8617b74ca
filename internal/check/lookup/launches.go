package lookup

import (
	"slices"

	"clusterform/internal/config"
)

// Launches holds the paths of the queues, compute resources and login pools in which an update starts nodes that the
// deployed config does not: more of them at once, or of another instance type or AMI. What they name must exist.
type Launches map[string]bool

// LaunchesOf compares two configs. A queue is in the result if any of its compute resources is.
func LaunchesOf(deployed, requested *config.Cluster) Launches {
	launches := Launches{}
	for _, queue := range requested.Scheduling.SlurmQueues {
		was := find(deployed.Scheduling.SlurmQueues, func(q config.Queue) bool { return q.Name == queue.Name })
		moved := requested.CustomAMI(queue.Image) != deployed.CustomAMI(was.Image)
		for _, resource := range queue.ComputeResources {
			old := find(was.ComputeResources, func(r config.ComputeResource) bool { return r.Name == resource.Name })
			if moved || old.Name == "" || resource.MinCount > old.MinCount || gains(old.InstanceTypes(), resource.InstanceTypes()) {
				launches[queue.Path()], launches[resource.Path()] = true, true
			}
		}
	}
	for _, pool := range requested.LoginNodes.Pools {
		was := find(deployed.LoginNodes.Pools, func(p config.Pool) bool { return p.Name == pool.Name })
		if was.Name == "" || pool.Count > was.Count || requested.CustomAMI(pool.Image) != deployed.CustomAMI(was.Image) {
			launches[pool.Path()] = true
		}
	}
	return launches
}

// find returns the first item that matches, or the zero value.
func find[T any](items []T, matches func(T) bool) (item T) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		item = items[i]
	}
	return item
}

func gains(before, after []string) bool {
	return slices.ContainsFunc(after, func(name string) bool { return !slices.Contains(before, name) })
}
