package config

import "clusterform/internal/document"

// ComputeResource is a group of like nodes in a queue.
type ComputeResource struct {
	Section
	Name                              string     `required:"true" update:"unsupported"`
	InstanceType                      string     `update:"fleet-stop"`
	Instances                         []Instance `by:"InstanceType" min:"1" update:"fleet-stop-on-remove"`
	MaxCount                          int        `default:"10" min:"1" update:"resize"`
	MinCount                          int        `default:"0" min:"0" update:"resize"`
	SpotPrice                         *float64   `min:"0"`
	EFA                               EFA        `key:"Efa" implied:"true"`
	DisableSimultaneousMultithreading bool       `default:"false" update:"fleet-stop"`
	SchedulableMemory                 *int
	CapacityReservationTarget         *CapacityReservationTarget
	Networking                        ComputeResourceNetworking `implied:"true" update:"placement-group"`
	HealthChecks                      HealthChecks              `implied:"true" update:"supported"`
	CustomSlurmSettings               *document.Node            `default:"{}" update:"supported"`
	Tags                              []Tag                     `by:"Key"`
	StaticNodePriority                int                       `default:"1" min:"1" max:"4294967295" update:"supported"`
	DynamicNodePriority               int                       `default:"1000" min:"1" max:"4294967295" update:"supported"`
	LaunchTemplateOverrides           *LaunchTemplateOverrides  `since:"3.15.0"`
}

// LaunchTemplateOverrides is a version of the user's launch template, whose data replaces that of the generated one.
type LaunchTemplateOverrides struct {
	Section
	LaunchTemplateID string `key:"LaunchTemplateId" required:"true"`
	Version          int    `required:"true" min:"1"`
}

// Instance is one of the instance types that a flexible compute resource chooses from.
type Instance struct {
	Section
	InstanceType string `required:"true"`
}

// EFA is the Elastic Fabric Adapter.
type EFA struct {
	Section
	Enabled    bool `implied:"true"`
	GDRSupport bool `key:"GdrSupport" default:"false"`
}

// ComputeResourceNetworking overrides the queue's placement group.
type ComputeResourceNetworking struct {
	Section
	PlacementGroup PlacementGroup `implied:"true"`
}

// Flexible reports whether the compute resource lists Instances.
func (r *ComputeResource) Flexible() bool { return len(r.Instances) > 0 }

// InstanceTypes returns the instance types in the order given. There is none for a compute resource that names
// only a capacity reservation, until Cluster.Resolved fills it in.
func (r *ComputeResource) InstanceTypes() []string {
	if r.InstanceType != "" {
		return []string{r.InstanceType}
	}
	types := make([]string, len(r.Instances))
	for i, instance := range r.Instances {
		types[i] = instance.InstanceType
	}
	return types
}
