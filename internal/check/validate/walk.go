package validate

import (
	"fmt"
	"slices"

	"clusterform/internal/config"
)

// field is a value of the config, and where it stands.
type field struct{ value, path string }

// fieldOf returns a text field of a section, or nothing if it is empty.
func fieldOf(section config.Section, key, value string) []field {
	if value == "" {
		return nil
	}
	return []field{{value, section.Path(key)}}
}

// itemsOf returns the items of a list of texts in a section.
func itemsOf(section config.Section, key string, values []string) []field {
	fields := make([]field, len(values))
	for i, value := range values {
		fields[i] = field{value, section.Path(fmt.Sprintf("%s[%d]", key, i))}
	}
	return fields
}

// firsts splits fields into the first of each value and the repeats.
func firsts(fields []field) (first, repeats []field) {
	seen := map[string]bool{}
	for _, f := range fields {
		if seen[f.value] {
			repeats = append(repeats, f)
		} else {
			first = append(first, f)
		}
		seen[f.value] = true
	}
	return first, repeats
}

// node is what the head node, a queue and a login pool have in common.
type node struct {
	networking config.Section
	firewall   config.Firewall
	subnets    []field
	image      config.NodeImage
	iam        config.NodeIAM
	actions    config.CustomActions
}

// nodes returns the head node, the queues and the login pools.
func nodes(cluster *config.Cluster) []node {
	all := slurmNodes(cluster)
	for _, pool := range cluster.LoginNodes.Pools {
		net := pool.Networking
		all = append(all, node{net.Section, net.Firewall, itemsOf(net.Section, "SubnetIds", net.SubnetIDs), pool.Image, pool.IAM, pool.CustomActions})
	}
	return all
}

// slurmNodes returns the head node and the queues.
func slurmNodes(cluster *config.Cluster) []node {
	head := &cluster.HeadNode
	subnet := fieldOf(head.Networking.Section, "SubnetId", head.Networking.SubnetID)
	all := []node{{head.Networking.Section, head.Networking.Firewall, subnet, head.Image, head.IAM, head.CustomActions}}
	for _, queue := range queues(cluster) {
		all = append(all, node{queue.Networking.Section, queue.Networking.Firewall, subnetsOf(queue), queue.Image, queue.IAM, queue.CustomActions})
	}
	return all
}

func (n node) securityGroups() []field {
	return slices.Concat(itemsOf(n.networking, "SecurityGroups", n.firewall.SecurityGroups),
		itemsOf(n.networking, "AdditionalSecurityGroups", n.firewall.AdditionalSecurityGroups))
}

func (n node) scripts() (addresses []field) {
	for _, script := range slices.Concat(n.actions.OnNodeStart.Scripts(), n.actions.OnNodeConfigured.Scripts(), n.actions.OnNodeUpdated.Scripts()) {
		addresses = append(addresses, field{script.Script, script.Path("Script")})
	}
	return addresses
}

func queues(cluster *config.Cluster) []*config.Queue {
	all := make([]*config.Queue, len(cluster.Scheduling.SlurmQueues))
	for i := range all {
		all[i] = &cluster.Scheduling.SlurmQueues[i]
	}
	return all
}

func subnetsOf(queue *config.Queue) []field {
	return itemsOf(queue.Networking.Section, "SubnetIds", queue.Networking.SubnetIDs)
}

// resource is a compute resource in its queue.
type resource struct {
	*config.ComputeResource
	queue *config.Queue
}

func resources(cluster *config.Cluster) (all []resource) {
	for _, queue := range queues(cluster) {
		all = append(all, resourcesOf(queue)...)
	}
	return all
}

func resourcesOf(queue *config.Queue) []resource {
	all := make([]resource, len(queue.ComputeResources))
	for i := range all {
		all[i] = resource{&queue.ComputeResources[i], queue}
	}
	return all
}

// types returns the instance types, which is none while the resource's reservation is not known.
func (r resource) types() []field {
	types := fieldOf(r.Section, "InstanceType", r.InstanceType)
	for _, instance := range r.Instances {
		types = append(types, field{instance.InstanceType, instance.Path("InstanceType")})
	}
	return types
}

func (r resource) placement() config.PlacementGroup {
	return r.queue.PlacementGroupOf(r.ComputeResource)
}

func (r resource) reservation() config.CapacityReservationTarget {
	return r.queue.ReservationOf(r.ComputeResource)
}

// fleetSize is the most compute nodes that can run at once.
func fleetSize(cluster *config.Cluster) (size int) {
	for _, r := range resources(cluster) {
		size += r.MaxCount
	}
	return size
}

// storages returns the shared storage of the given types.
func storages(cluster *config.Cluster, types ...string) (all []*config.SharedStorage) {
	for i := range cluster.SharedStorage {
		if storage := &cluster.SharedStorage[i]; slices.Contains(types, storage.StorageType) {
			all = append(all, storage)
		}
	}
	return all
}

// existingID returns the id of existing storage, or nothing.
func existingID(storage *config.SharedStorage) []field {
	switch id := storage.ExistingID(); storage.StorageType {
	case config.EBS:
		// ParallelCluster checks the VolumeId of a RAID array too, which it does not use.
		return fieldOf(storage.EBS.Section, "VolumeId", storage.EBS.VolumeID)
	case config.EFS:
		return fieldOf(storage.EFS.Section, "FileSystemId", id)
	case config.FSxLustre:
		return fieldOf(storage.Lustre.Section, "FileSystemId", id)
	case config.FSxOpenZFS:
		return fieldOf(storage.OpenZFS.Section, "VolumeId", id)
	case config.FSxONTAP:
		return fieldOf(storage.ONTAP.Section, "VolumeId", id)
	default:
		return fieldOf(storage.FileCache.Section, "FileCacheId", id)
	}
}

// orZero reads an optional number or flag.
func orZero[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}
