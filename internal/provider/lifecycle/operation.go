// Package lifecycle takes one request from CloudFormation to its reply, in steps that can be repeated or killed.
//
// Each step observes AWS, decides, and acts. What it cannot observe it first writes to the request's record, with a
// conditional write: of two invocations for one request, the one that loses reads the other's record and follows it.
package lifecycle

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/s3object"
	"clusterform/internal/aws/stack"
	"clusterform/internal/builder"
	"clusterform/internal/clock"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/cluster/teardown"
	"clusterform/internal/config/redact"
	"clusterform/internal/document"
	"clusterform/internal/parallel"
	"clusterform/internal/provider/copies"
	"clusterform/internal/provider/properties"
	"clusterform/internal/provider/records"
)

// errWait ends a step that has nothing to do until the next poll.
var errWait = errors.New("wait")

// Environment is what an Operation works with.
type Environment struct {
	// AWS is set to the function's own region.
	AWS aws.Config
	// Bucket holds the records and the default copies.
	Bucket string
	Poll   time.Duration
	Clock  clock.Clock
	Log    *slog.Logger
	// Builder returns the builder that a resource's properties choose, for the config's region.
	Builder func(aws.Config, properties.Properties) (builder.Builder, error)
}

// Operation is one request, as one invocation works on it.
type Operation struct {
	Environment
	event   customresource.Event
	owner   tags.Owner
	token   string
	props   properties.Properties
	invalid error
	// timeout is known before the properties are, when a request is resumed.
	timeout time.Duration

	objects *s3object.Store
	records records.Store
	copies  copies.Store
	file    *records.File[records.Request]
	record  records.Request
	loaded  bool

	// What follows is this invocation's own, and can be observed again.
	stackClients map[string]*stack.Client
	builders     map[string]builder.Builder
	parent       *parent
	config       *document.Node
	secrets      redact.Values
	journal      *stack.Journal
	deletion     *teardown.Deletion
	// watched is the stack that the request is waiting for.
	watched *stack.Stack
	// ownClaim is the Submission.Claimed that this invocation wrote, and need not wait for.
	ownClaim time.Time
	// announced says that the cluster's and the resource's records know of the new stack.
	announced bool
	settling  settling
	// patience counts the polls of a wait that is optional.
	patience int
	outage   outage
}

// Start takes up a request as CloudFormation sent it. It calls nothing.
func Start(env Environment, event customresource.Event) *Operation {
	o := newOperation(env, event)
	o.record = records.Request{Started: env.Clock.Now(), Properties: event.ResourceProperties}
	if event.ResourceProperties == nil {
		// Only a resumed request is without properties, until its record is read.
		o.record.Properties = json.RawMessage("{}")
	}
	o.readProperties()
	// Lambda may have held the event back, or be trying it again, while CloudFormation's timer ran.
	if signed := event.SignedAt(); signed.Before(o.record.Started) && o.record.Started.Sub(signed) < maxDelivery {
		o.record.Started = signed
	}
	return o
}

// Resume takes up a request that an earlier invocation suspended. The event has no properties: its record has.
func Resume(env Environment, event customresource.Event, schedule Schedule) *Operation {
	o := newOperation(env, event)
	o.record.Started, o.timeout = schedule.Started, schedule.Timeout
	return o
}

func newOperation(env Environment, event customresource.Event) *Operation {
	sum := sha256.Sum256([]byte(event.StackID + "\n" + event.LogicalResourceID + "\n" + event.RequestID))
	store := s3object.New(env.AWS)
	o := &Operation{
		Environment: env, event: event, token: "clusterform-" + hex.EncodeToString(sum[:16]),
		owner:   tags.Owner{Parent: event.StackID, Resource: event.LogicalResourceID},
		objects: store, records: records.Store{Objects: store, Bucket: env.Bucket}, copies: copies.Store{Objects: store},
		stackClients: map[string]*stack.Client{}, builders: map[string]builder.Builder{},
	}
	o.file = o.records.Request(o.token)
	return o
}

func (o *Operation) readProperties() {
	o.props, o.invalid = properties.Parse(o.record.Properties)
	o.timeout = o.props.Timeout
}

// malformed reports whether the properties have a mistake, which fails a Create before it has made anything.
func (o *Operation) malformed() bool { return o.invalid != nil }

// Step goes as far as it can without waiting. Call it once a poll until the operation is Done.
func (o *Operation) Step(ctx context.Context) {
	for !o.Done() && ctx.Err() == nil {
		err := parallel.Do(func() error { return o.advance(ctx) })
		switch {
		case err == nil:
		case errors.Is(err, errWait):
			o.outage = outage{}
			return
		case ctx.Err() != nil || o.bears(err):
			o.outage.add(err, o.Clock.Now())
			o.Log.WarnContext(ctx, "will try again", "error", o.secrets.Hide(err.Error()))
			return
		default:
			o.fail(ctx, err)
		}
	}
}

// advance returns nil when it has moved the request on to its next phase.
func (o *Operation) advance(ctx context.Context) error {
	switch {
	case !o.loaded:
		return o.load(ctx)
	case o.record.Settled:
		return o.answer(ctx)
	case o.record.Verdict != nil:
		return o.settle(ctx)
	case o.event.RequestType == customresource.Delete:
		return o.delete(ctx)
	case o.submitted():
		return o.follow(ctx)
	default:
		return o.converge(ctx)
	}
}

func (o *Operation) submitted() bool { return !o.record.Submission.Claimed.IsZero() }

// Done reports whether there is a reply and nothing is left to do.
func (o *Operation) Done() bool { return o.record.Settled && o.record.Reply != nil }

// Reply returns nil until there is one. It can come before the operation is Done.
func (o *Operation) Reply() *customresource.Reply { return o.record.Reply }

// Replied reports whether some invocation has delivered the reply.
func (o *Operation) Replied() bool { return o.record.Replied }

// Topic is the ARN of the SNS topic that wants to hear of trouble, or "".
func (o *Operation) Topic() string { return o.props.NotificationTopic }

// ClusterName is the name that the request gives, or "" if it gives none that is valid.
func (o *Operation) ClusterName() string { return o.props.ClusterName }

func (o *Operation) in(region string) aws.Config {
	cfg := o.AWS
	cfg.Region = region
	return cfg
}

// stacks, like builder, is not safe for concurrent use.
func (o *Operation) stacks(region string) *stack.Client {
	if o.stackClients[region] == nil {
		o.stackClients[region] = stack.New(o.in(region))
	}
	return o.stackClients[region]
}

func (o *Operation) describe(ctx context.Context, stackID string) (*stack.Stack, error) {
	id, _ := stack.ParseID(stackID)
	return o.stacks(id.Region).Describe(ctx, stackID)
}

func (o *Operation) builder(region string) (builder.Builder, error) {
	if o.builders[region] == nil {
		b, err := o.Builder(o.in(region), o.props)
		if err != nil {
			return nil, err
		}
		o.builders[region] = b
	}
	return o.builders[region], nil
}

func (o *Operation) diagnosis(region string) *diagnosis.Client {
	return diagnosis.New(o.in(region), o.Log, o.secrets)
}
