// Package facts holds what is known about an AWS account, as plain data.
package facts

import "encoding/json"

// Facts is what the compiler needs to know about the account for one config.
// Each map is keyed by the value that the config gives, and holds every such value.
type Facts struct {
	// OfficialImage is the AMI of nodes that have no CustomAmi. It is empty only if every node has one and there is none.
	OfficialImage string
	// Images holds the AMI of every node.
	Images map[string]Image
	// InstanceTypes includes those that a compute resource takes from its capacity reservation.
	InstanceTypes map[string]InstanceType
	// Subnets holds those of the head node, the queues and the login pools.
	Subnets map[string]Subnet
	// Routes holds the first subnet of each login pool.
	Routes map[string]Routes
	// Addresses is keyed by the head node's ElasticIp, where that is an address.
	Addresses map[string]Address
	// InstanceProfiles is keyed by ARN, and holds those of the queues and the login pools.
	InstanceProfiles map[string]InstanceProfile
	HostedZones      map[string]HostedZone
	// FileSystems holds existing FSx file systems, those of FsxVolumes too.
	FileSystems map[string]FileSystem
	FileCaches  map[string]FileCache
	FsxVolumes  map[string]FsxVolume
	// StorageMachines is keyed by the StorageMachine of each ONTAP volume.
	StorageMachines map[string]StorageMachine
	// Reservations is keyed by CapacityReservationId.
	Reservations map[string]Reservation
	// CapacityBlocks is keyed by the id of an Ultraserver reservation. A block that has not begun is absent.
	CapacityBlocks map[string]CapacityBlock
	// LaunchTemplates holds the LaunchTemplateData of each LaunchTemplateOverrides, as JSON with the names of EC2's API,
	// and without the members that the version does not set.
	LaunchTemplates map[LaunchTemplateVersion]json.RawMessage
}

// LaunchTemplateVersion names one version of a launch template.
type LaunchTemplateVersion struct {
	ID      string
	Version int
}

// Image is an AMI.
type Image struct {
	Architecture, Description string
	// RootDevice is a device name, such as /dev/xvda.
	RootDevice string
	// RootSize is in GiB.
	RootSize int
	Tags     map[string]string
}

// Subnet is a VPC subnet.
type Subnet struct {
	Zone, VPC, CIDR string
	// PublicIPs says that instances get a public address unless they decline it.
	PublicIPs bool
}

// Routes is what a subnet's route table says.
type Routes struct {
	// Public says that a route leads to an internet gateway.
	Public bool
}

// Address is an Elastic IP.
type Address struct{ AllocationID string }

// InstanceProfile is an IAM instance profile. It has at most one role, and both fields are empty if it has none.
type InstanceProfile struct{ RoleName, RoleARN string }

// HostedZone is a Route 53 zone.
type HostedZone struct {
	// Name ends with a dot.
	Name    string
	Private bool
	VPCs    []string
}

// FileSystem is an FSx file system.
type FileSystem struct {
	// Type is LUSTRE, ONTAP, OPENZFS or WINDOWS.
	Type string
	// DNSName is empty for ONTAP, whose clients use a StorageMachine's.
	DNSName string
	// MountName is empty except for Lustre.
	MountName           string
	VPC                 string
	Subnets, Interfaces []string
}

// FileCache is an Amazon File Cache.
type FileCache FileSystem

// FsxVolume is a volume of ONTAP or OpenZFS.
type FsxVolume struct {
	FileSystem string
	// JunctionPath and StorageMachine are ONTAP's.
	JunctionPath, StorageMachine string
	// VolumePath is OpenZFS's.
	VolumePath string
}

// StorageMachine is an ONTAP storage virtual machine.
type StorageMachine struct {
	// DNSName is that of its NFS endpoint.
	DNSName string
}
