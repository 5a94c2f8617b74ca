package config

import (
	"cmp"
	"slices"
	"strings"

	"clusterform/internal/document"
	"clusterform/internal/release"
)

// Cluster is a whole config.
type Cluster struct {
	Section
	// Release is the one that the config was decoded for.
	Release *release.Release `key:"-"`

	LoginNodes          LoginNodes         `update:"all-login-stop"`
	Image               Image              `required:"true" update:"unsupported"`
	HeadNode            HeadNode           `required:"true" update:"supported *=unsupported"`
	Scheduling          Scheduling         `required:"true" update:"unsupported"`
	SharedStorage       []SharedStorage    `by:"Name" update:"shared-storage *=unsupported"`
	Monitoring          Monitoring         `implied:"true" update:"ignored"`
	AdditionalPackages  AdditionalPackages `update:"unsupported"`
	Tags                []Tag              `by:"Key" update:"unsupported"`
	IAM                 ClusterIAM         `key:"Iam" update:"ignored"`
	DirectoryService    *DirectoryService  `update:"fleet-and-login-stop"`
	Region              string             `update:"unsupported"`
	IMDS                ClusterIMDS        `key:"Imds" implied:"true" update:"unsupported"`
	CustomS3Bucket      string             `update:"read-only-bucket"`
	AdditionalResources string             `update:"supported"`
	DevSettings         DevSettings        `update:"supported"`
	DeploymentSettings  DeploymentSettings `update:"unsupported"`
}

// Tag is a tag of the cluster, of a queue or of a compute resource.
type Tag struct {
	Section
	Key   string `required:"true" max:"128"`
	Value string `required:"true" max:"256"`
}

// ClusterIMDS chooses the version of the instance metadata service for all nodes.
type ClusterIMDS struct {
	Section
	IMDSSupport string `key:"ImdsSupport" default:"v2.0" oneof:"v1.0 v2.0"`
}

// AdditionalPackages is optional software for all nodes.
type AdditionalPackages struct {
	Section
	IntelSoftware IntelSoftware
}

// IntelSoftware switches Intel's packages on.
type IntelSoftware struct {
	Section
	IntelHPCPlatform bool `key:"IntelHpcPlatform" default:"false"`
}

// CustomAMI returns the AMI that the config chooses for nodes with this image setting, or "" for the official one.
func (c *Cluster) CustomAMI(image NodeImage) string {
	return cmp.Or(image.CustomAMI, c.Image.CustomAMI)
}

// WithSource returns a copy whose Source is another spelling of the same config, such as one that shows unknown values.
func (c *Cluster) WithSource(source *document.Node) *Cluster {
	copied := *c
	copied.node = source
	return &copied
}

// Isolated reports whether a region is one of the air-gapped ones, which lack some features.
func Isolated(region string) bool { return strings.HasPrefix(region, "us-iso") }

// DefaultRootSize returns the size in GiB of a root volume that is given none. It is nil where the AMI's own size serves.
func DefaultRootSize(region string) *int {
	if Isolated(region) {
		return new(45)
	}
	return nil
}

// Resolved returns a copy with the values that depend on AWS filled in: the instance type of a compute resource
// that names only a capacity reservation, and the size of root volumes in the isolated regions.
func (c *Cluster) Resolved(region string, reservedType func(reservationID string) string) *Cluster {
	resolveSize := func(volume *RootVolume) { volume.Size = cmp.Or(volume.Size, DefaultRootSize(region)) }
	resolved := *c
	resolveSize(&resolved.HeadNode.LocalStorage.RootVolume)
	resolved.Scheduling.SlurmQueues = slices.Clone(c.Scheduling.SlurmQueues)
	for i := range resolved.Scheduling.SlurmQueues {
		queue := &resolved.Scheduling.SlurmQueues[i]
		resolveSize(&queue.ComputeSettings.LocalStorage.RootVolume)
		queue.ComputeResources = slices.Clone(queue.ComputeResources)
		for j := range queue.ComputeResources {
			if resource := &queue.ComputeResources[j]; len(resource.InstanceTypes()) == 0 {
				resource.InstanceType = reservedType(resource.CapacityReservationTarget.CapacityReservationID)
			}
		}
	}
	return &resolved
}
