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
	// Replaces is the PhysicalResourceId that this stack's id took the place of.
	Replaces string `json:"replaces,omitempty"`
	// RetainedFor is the stack that replaced this one with DeletionPolicy: Retain. This one's Delete has older properties.
	RetainedFor string `json:"retainedFor,omitempty"`
	// Diverged says that the cluster's Shared record holds a Divergence.
	Diverged bool `json:"diverged,omitempty"`

	// Copies are the keys of the last success, and OtherKeys any others that may still hold a copy.
	Copies    []s3object.Location `json:"copies,omitempty"`
	OtherKeys []s3object.Location `json:"otherKeys,omitempty"`
	// Source and PreviousSource are the last two configs that were applied from ConfigS3Uri, which may have changed since.
	Source         Source `json:"source,omitzero"`
	PreviousSource Source `json:"previousSource,omitzero"`

	RestartFleet  FleetRestart  `json:"fleetDebt,omitzero"`
	RestorePolicy PolicyRestore `json:"restorePolicy,omitzero"`

	// The rest is only read. Earlier builds kept here what is now in the records of a key and of a Resource.
	Displaced  []copies.Copy `json:"displaced,omitempty"`
	LastUpdate Update        `json:"lastUpdate,omitzero"`
	Newest     Mark          `json:"newest,omitzero"`
}

// Source is a config that was read from S3.
type Source struct {
	// Digest stands for the properties that named it.
	Digest string          `json:"digest"`
	Config json.RawMessage `json:"config"`
}

// Mark is a request's token and a time.
type Mark struct {
	Request string    `json:"request"`
	Since   time.Time `json:"since"`
}

// FleetRestart is the duty to start a fleet that an update has stopped.
type FleetRestart struct {
	Mark
	// Starting is when the request set out to start the fleet. One that inherits the duty lets that call land first.
	Starting time.Time `json:"starting,omitzero"`
}

// PolicyRestore is the duty to put back a stack policy that was swapped to continue a rollback.
type PolicyRestore struct {
	Request string `json:"request"`
	Policy  string `json:"policy"`
}
