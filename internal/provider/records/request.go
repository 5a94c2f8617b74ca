package records

import (
	"encoding/json"
	"time"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/provider/copies"
)

// Request is how far one request from CloudFormation has come. It never holds the response URL.
type Request struct {
	Started    time.Time       `json:"started"`
	Properties json.RawMessage `json:"properties,omitempty"`
	// Config is what ConfigS3Uri held when it was first read, so that every step works on the same one.
	Config json.RawMessage `json:"config,omitempty"`
	// Secrets are the Args of the request's config and of those that it replaces.
	Secrets []string `json:"secrets,omitempty"`
	// Undo says, once it is known, whether the request is the parent's rollback of an update.
	Undo *bool `json:"undo,omitempty"`

	Target Target `json:"target,omitzero"`
	// Backups are what was at the copies' keys. They are recorded before those are written.
	Backups  []copies.Copy `json:"backups,omitempty"`
	Findings []Finding     `json:"findings,omitempty"`
	// StoppingFleet is set from the request to stop the fleet until it has stopped.
	StoppingFleet     bool       `json:"stoppingFleet,omitempty"`
	ContinuedRollback bool       `json:"continuedRollback,omitempty"`
	Submission        Submission `json:"submission,omitzero"`
	// Unanswered is what came in place of an answer to each submission that got none.
	Unanswered []string `json:"unanswered,omitempty"`
	// Cancelled is why the update was cancelled.
	Cancelled diagnosis.Problem `json:"cancelled,omitzero"`
	// Logged is the id of the last stack event in the log.
	Logged string `json:"logged,omitempty"`

	// Verdict is nil until the stack's part has ended. Settled is set when the copies and the fleet agree with it.
	Verdict *Verdict `json:"verdict,omitempty"`
	Settled bool     `json:"settled,omitempty"`
	// Reply can come before the verdict, when time runs out.
	Reply   *customresource.Reply `json:"reply,omitempty"`
	Replied bool                  `json:"replied,omitempty"`
}

// Target is the cluster that a request acts on.
type Target struct {
	Identity tags.Identity `json:"identity"`
	// StackID is empty until a new cluster's stack has been seen.
	StackID string `json:"stackId,omitempty"`
	// New says that the request creates the cluster, and Adopted that it takes it over.
	New     bool `json:"new,omitempty"`
	Adopted bool `json:"adopted,omitempty"`
}

// Submission is the intent to start a stack operation.
type Submission struct {
	// Claimed is when an invocation last set out to start it. Others give that one time to do so.
	Claimed time.Time `json:"claimed"`
	// Confirmed says that the operation was accepted, and Uncertain that the call got no answer.
	Confirmed bool `json:"confirmed,omitempty"`
	Uncertain bool `json:"uncertain,omitempty"`
	// Stamped says that the operation's events carry the request's token.
	Stamped bool `json:"stamped,omitempty"`
	// LastUpdated and LastEvent are the stack's from before, which tell the operation's end from an older status.
	LastUpdated time.Time `json:"lastUpdated,omitzero"`
	LastEvent   string    `json:"lastEvent,omitempty"`
}

// Finding is a validator's message, as the validationMessages attribute shows it.
type Finding struct {
	Level   string `json:"level"`
	Type    string `json:"type"`
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
}

// Verdict is how a request's work on the stack ended.
type Verdict struct {
	// Failure is zero after a success.
	Failure diagnosis.Problem `json:"failure,omitzero"`
	// Abandoned says that the parent deleted the resource while its cluster was being created.
	Abandoned bool `json:"abandoned,omitempty"`
	// Notice is what a success has to tell, such as the resources that a forced delete left behind.
	Notice string `json:"notice,omitempty"`
}
