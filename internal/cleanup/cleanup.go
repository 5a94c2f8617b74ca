// Package cleanup serves the custom resources inside a cluster's stack, which remove what CloudFormation did not create:
// compute nodes, their DNS records, and the cluster's files. It runs in the cluster's own functions, under their roles.
package cleanup

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/clock"
	"clusterform/internal/cluster/nodes"
	"clusterform/internal/parallel"
)

// Selected reports whether this process is one of a cluster's cleanup functions, and not the provider. Lambda sets
// _HANDLER to the function's Handler. Older functions have a variable of their own, which needs KMS to be read.
func Selected() bool {
	return os.Getenv("_HANDLER") == "cleanup" || os.Getenv("CLUSTERFORM_MODE") == "cleanup"
}

// Handler answers the requests of all three custom resources.
type Handler struct {
	aws   aws.Config
	clock clock.Clock
	log   *slog.Logger
}

// New returns a Handler on the real clock.
func New(cfg aws.Config) *Handler {
	return &Handler{aws: cfg, clock: clock.System{}, log: slog.Default()}
}

// properties are those that the official release gives these resources.
type properties struct {
	Action                                     string
	StackName                                  string
	ClusterHostedZone, ClusterDNSDomain        string
	ResourcesS3Bucket, ArtifactS3RootDirectory string
}

// Handle answers one request. It returns an error only if no answer was delivered.
func (h *Handler) Handle(ctx context.Context, payload json.RawMessage) error {
	event, err := customresource.ParseEvent(payload)
	if err != nil {
		return err
	}
	log := h.log.With("requestId", event.RequestID, "requestType", event.RequestType, "resource", event.LogicalResourceID)
	// A new id would make CloudFormation delete the old one, and so the fleet or the files of a live cluster.
	reply := customresource.Reply{PhysicalResourceID: cmp.Or(event.PhysicalResourceID, event.LogicalResourceID)}
	if err := parallel.Do(func() error { return h.serve(ctx, event, log) }); err != nil {
		reply.Failed, reply.Reason, reply.Advice = true, err.Error()+".", "Fix that, then delete the cluster again."
	}
	log.InfoContext(ctx, "answering", "failed", reply.Failed, "reason", reply.Reason)
	return event.Send(ctx, reply, h.clock, firstPause)
}

func (h *Handler) serve(ctx context.Context, event customresource.Event, log *slog.Logger) error {
	switch event.RequestType {
	case customresource.Create, customresource.Update:
		return nil
	case customresource.Delete:
		job, err := h.jobFor(event.ResourceProperties)
		if err != nil {
			return err
		}
		return h.finish(ctx, job, workingTime(ctx), log)
	default:
		return fmt.Errorf("RequestType %q is not Create, Update or Delete", event.RequestType)
	}
}

func (h *Handler) jobFor(raw json.RawMessage) (job, error) {
	var p properties
	if err := json.Unmarshal(raw, &p); err != nil {
		return nil, fmt.Errorf("read the resource's properties: %w", err)
	}
	switch p.Action {
	case "TERMINATE_EC2_INSTANCES":
		return &fleet{nodes: nodes.New(ec2.NewFromConfig(h.aws)), cluster: nodes.Selector{Cluster: p.StackName}, clock: h.clock}, nil
	case "DELETE_DNS_RECORDS":
		return newRecords(route53.NewFromConfig(h.aws), p.ClusterHostedZone, p.ClusterDNSDomain)
	case "DELETE_S3_ARTIFACTS":
		return newFiles(s3.NewFromConfig(h.aws), p.ResourcesS3Bucket, p.ArtifactS3RootDirectory)
	default:
		return nil, fmt.Errorf("the Action %q is not TERMINATE_EC2_INSTANCES, DELETE_DNS_RECORDS or DELETE_S3_ARTIFACTS", p.Action)
	}
}

// workingTime is the invocation's time, less what the reply needs.
func workingTime(ctx context.Context) time.Duration {
	left := 15 * time.Minute
	if deadline, ok := ctx.Deadline(); ok {
		left = time.Until(deadline)
	}
	return left - min(left/4, 30*time.Second)
}
