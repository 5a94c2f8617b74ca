package records

import (
	"encoding/json"
	"time"

	"clusterform/internal/aws/s3object"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/provider/copies"
)

// Cluster is what outlasts a request for one cluster's stack.
type Cluster struct {
	// Owner overrides the stack's tags, which an adoption cannot change.
	Owner    tags.Owner    `json:"owner,omitzero"`
	Identity tags.Identity `json:"identity,omitempty"`
	// AdoptedBy is the token of the request that took the cluster over.
	AdoptedBy string `json:"adoptedBy,omitempty"`
	// Released says that the owner has let the cluster go.
	Released bool `json:"released,omitempty"`
	// Retain is the policy of the last success, for a Delete whose properties cannot be trusted.
	Retain bool `json:"retain,omitempty"`
	// Replaces is the stack that this one took the place of. A rollback returns to it.
	Replaces string `json:"replaces,omitempty"`

	// Copies are the keys of the last success, and Displaced the copies of other clusters that were there.
	Copies    []s3object.Location `json:"copies,omitempty"`
	Displaced []copies.Copy       `json:"displaced,omitempty"`
	// Source and PreviousSource are the last two configs that were applied from ConfigS3Uri, which may have changed since.
	Source         Source `json:"source,omitzero"`
	PreviousSource Source `json:"previousSource,omitzero"`

	LastUpdate Update `json:"lastUpdate,omitzero"`
	// Newest is the last request that set out to update the cluster. Older ones give way to it.
	Newest Mark `json:"newest,omitzero"`
	// FleetDebt is the request whose duty it is to start the fleet again.
	FleetDebt Mark `json:"fleetDebt,omitzero"`
}

// Source is a config that was read from S3.
type Source struct {
	// Digest stands for the properties that named it.
	Digest string          `json:"digest"`
	Config json.RawMessage `json:"config"`
}

// Update is the liberties that an update took. The parent's rollback of it may take the same.
type Update struct {
	Request      string    `json:"request"`
	Time         time.Time `json:"time"`
	StoppedFleet bool      `json:"stoppedFleet,omitempty"`
	Forced       bool      `json:"forced,omitempty"`
	AddedStorage []string  `json:"addedStorage,omitempty"`
}

// Mark is a request's token and a time.
type Mark struct {
	Request string    `json:"request"`
	Since   time.Time `json:"since"`
}

// Resource is what a Create and a Delete that lacks the cluster's id must tell each other.
type Resource struct {
	// Deleted is when such a Delete last came.
	Deleted time.Time `json:"deleted,omitzero"`
	// Region is that of the latest Create, whose config may be gone by then.
	Region string `json:"region,omitempty"`
	// Disowned is a stack that carries the resource's tags, and that a Create refused as older than itself.
	Disowned string `json:"disowned,omitempty"`
}
