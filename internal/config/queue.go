package config

import (
	"cmp"

	"clusterform/internal/document"
)

// The values of CapacityType.
const (
	OnDemand      = "ONDEMAND"
	Spot          = "SPOT"
	CapacityBlock = "CAPACITY_BLOCK"
)

// Queue is a Slurm partition. AllocationStrategy is empty unless a compute resource lists Instances.
type Queue struct {
	Section
	Name                      string          `required:"true" update:"unsupported"`
	CapacityType              string          `default:"ONDEMAND" oneof:"ONDEMAND SPOT CAPACITY_BLOCK"`
	ComputeSettings           ComputeSettings `implied:"true"`
	CustomActions             CustomActions   `without:"OnNodeUpdated"`
	IAM                       NodeIAM         `key:"Iam" implied:"true" update:"supported InstanceProfile=fleet-stop"`
	Image                     NodeImage
	CapacityReservationTarget *CapacityReservationTarget
	AllocationStrategy        string            `oneof:"lowest-price capacity-optimized price-capacity-optimized prioritized capacity-optimized-prioritized"`
	ComputeResources          []ComputeResource `required:"true" by:"Name" update:"resize *=queue-strategy"`
	Networking                QueueNetworking   `required:"true"`
	HealthChecks              HealthChecks      `implied:"true" update:"supported"`
	CustomSlurmSettings       *document.Node    `default:"{}" update:"supported"`
	Tags                      []Tag             `by:"Key"`
	JobExclusiveAllocation    bool              `default:"false" update:"supported"`
}

// ComputeSettings applies to all the nodes of a queue.
type ComputeSettings struct {
	Section
	LocalStorage QueueStorage `implied:"true"`
}

// QueueStorage is a compute node's own disks.
type QueueStorage struct {
	Section
	RootVolume      RootVolume `implied:"true" without:"DeleteOnTermination"`
	EphemeralVolume EphemeralVolume
}

// QueueNetworking places a queue in subnets.
type QueueNetworking struct {
	Section
	Firewall       `update:"supported"`
	AssignPublicIP *bool          `key:"AssignPublicIp" update:"unsupported"`
	SubnetIDs      []string       `key:"SubnetIds" required:"true" format:"subnet" min:"1" update:"queue-subnets"`
	PlacementGroup PlacementGroup `implied:"true" update:"placement-group"`
	Proxy          Proxy
}

// PlacementGroup is an existing group, by Name or Id, or asks the cluster for one.
type PlacementGroup struct {
	Section
	Enabled *bool
	ID      string `key:"Id"`
	Name    string
}

// Existing returns the group that the user brings, or "".
func (g PlacementGroup) Existing() string { return cmp.Or(g.Name, g.ID) }

// Managed reports whether the cluster creates the group.
func (g PlacementGroup) Managed() bool { return g.Existing() == "" && g.Enabled != nil && *g.Enabled }

// Used reports whether nodes are launched into a group.
func (g PlacementGroup) Used() bool { return g.Existing() != "" || g.Managed() }

// CapacityReservationTarget is one reservation, or a resource group of them.
type CapacityReservationTarget struct {
	Section
	CapacityReservationID               string `key:"CapacityReservationId"`
	CapacityReservationResourceGroupARN string `key:"CapacityReservationResourceGroupArn"`
}

// HealthChecks is what a node checks before each job.
type HealthChecks struct {
	Section
	GPU GPUHealthCheck `key:"Gpu" implied:"true"`
}

// GPUHealthCheck is unset on a compute resource that follows its queue.
type GPUHealthCheck struct {
	Section
	Enabled *bool
}

// On reports whether the check is switched on at this level.
func (h GPUHealthCheck) On() bool { return h.Enabled != nil && *h.Enabled }

// PlacementGroupOf returns the setting that holds for a compute resource: its own, or else the queue's.
func (q *Queue) PlacementGroupOf(resource *ComputeResource) PlacementGroup {
	if own := resource.Networking.PlacementGroup; own.Present() {
		return own
	}
	return q.Networking.PlacementGroup
}

// ReservationOf returns the target that holds for a compute resource: its own, the queue's, or an empty one.
func (q *Queue) ReservationOf(resource *ComputeResource) CapacityReservationTarget {
	if target := cmp.Or(resource.CapacityReservationTarget, q.CapacityReservationTarget); target != nil {
		return *target
	}
	return CapacityReservationTarget{}
}
