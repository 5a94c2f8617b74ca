package records

import "time"

// Resource is what the requests for one custom resource must tell each other.
type Resource struct {
	// Deleted is when a Delete last came that lacked the cluster's id.
	Deleted time.Time `json:"deleted,omitzero"`
	// Region is that of the latest Create, whose config may be gone by then.
	Region string `json:"region,omitempty"`
	// Disowned is a stack that carries the resource's tags, and that a Create refused as older than itself.
	Disowned string `json:"disowned,omitempty"`

	// Properties is the digest of those that the parent stack holds: the last that succeeded, or that it rolled back to.
	Properties string `json:"properties,omitempty"`
	// Update is the last that set out to change something. It is recorded before it does.
	Update Update `json:"update,omitzero"`
	// Newest is that update or its rollback. An older request that finds it here starts nothing.
	Newest Mark `json:"newest,omitzero"`
}

// Update is what the parent's rollback must know of the update that it undoes.
type Update struct {
	// Request is empty if the rollback came first.
	Request string    `json:"request"`
	Time    time.Time `json:"time"`
	// From and To are the digests of the old and the new properties, and PhysicalID is the id that came with them.
	From       string `json:"from,omitempty"`
	To         string `json:"to,omitempty"`
	PhysicalID string `json:"physicalId,omitempty"`
	Reach      Reach  `json:"reach,omitempty"`
	// Undone says that the rollback has begun.
	Undone bool `json:"undone,omitempty"`

	// The rollback may use the same overrides, and remove what was added.
	StoppedFleet  bool     `json:"stoppedFleet,omitempty"`
	Forced        bool     `json:"forced,omitempty"`
	AddedStorage  []string `json:"addedStorage,omitempty"`
	AddedPools    []string `json:"addedPools,omitempty"`
	AddedAllPools bool     `json:"addedAllPools,omitempty"`
}

// Reach is the most that an update may have changed. Its numbers are stored.
type Reach int

// The reaches, from the least to the greatest.
const (
	Nothing Reach = iota
	// Copies is an update that needs no stack operation.
	Copies
	Stack
	// Replacement is an update that creates or adopts another cluster, and leaves the resource's own as it is.
	Replacement
)
