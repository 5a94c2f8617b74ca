package facts

import "strings"

// UltraserverFamily is the one family of instance types that is reserved as NVLink domains.
const UltraserverFamily = "p6e-gb200"

// Reservation is an EC2 capacity reservation.
type Reservation struct {
	ARN, InstanceType, Platform, Zone, State string
	// PlacementGroup is a name, or empty.
	PlacementGroup string
	// Block says that it is a Capacity Block.
	Block bool
	// Total and Available count instances. Both are 0 until a Capacity Block begins, when only Requested is set.
	Total, Available, Requested int
}

// Ultraserver reports whether it is a Capacity Block of UltraserverFamily.
func (r Reservation) Ultraserver() bool {
	return r.Block && strings.HasPrefix(r.InstanceType, UltraserverFamily+".")
}

// CapacityBlock is the state of a running Capacity Block of Ultraservers.
type CapacityBlock struct {
	// Size counts instances.
	Size int
	// Interconnect is ok, impaired or insufficient-data.
	Interconnect string
}
