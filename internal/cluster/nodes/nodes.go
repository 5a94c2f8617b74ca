// Package nodes finds, describes and terminates a cluster's EC2 instances.
package nodes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"clusterform/internal/aws/awserr"
)

const (
	pageSize  = 1000
	batchSize = 100
)

// EC2 is the part of the EC2 client that this package calls.
type EC2 interface {
	ec2.DescribeInstancesAPIClient
	TerminateInstances(context.Context, *ec2.TerminateInstancesInput, ...func(*ec2.Options)) (*ec2.TerminateInstancesOutput, error)
}

// Client acts on the instances of one region.
type Client struct{ api EC2 }

// New returns a Client that calls api.
func New(api EC2) *Client { return &Client{api: api} }

// Instance is what is reported of a node. What it lacks is empty.
type Instance struct {
	ID, Type, State     string
	PrivateIP, PublicIP string
	PlacementGroup      string
	LaunchTime          time.Time
}

// ShuttingDown reports whether the instance's termination has begun, which cannot be undone.
func (i Instance) ShuttingDown() bool { return i.State == string(types.InstanceStateNameShuttingDown) }

// Describe looks up one instance.
func (c *Client) Describe(ctx context.Context, id string) (Instance, error) {
	found, err := c.list(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{id}})
	if err != nil {
		return Instance{}, awserr.Wrap(err, "describe instance %s", id)
	}
	if len(found) == 0 {
		return Instance{}, fmt.Errorf("describe instance %s: EC2 does not know it", id)
	}
	return found[0], nil
}

// Selector picks instances by their tags. Tags name a cluster and not its stack, so the caller must know that no
// newer cluster has that name.
type Selector struct {
	Cluster string
	// ComputeOnly leaves out the head node and the login nodes.
	ComputeOnly bool
}

// Remaining returns the ids of the selected instances that are not terminated yet.
func (c *Client) Remaining(ctx context.Context, selector Selector) ([]string, error) {
	alive, err := c.Alive(ctx, selector)
	return ids(alive), err
}

// Terminate starts to terminate the selected instances and returns the ids of all that are not gone yet. Call it
// until it returns none: that also catches nodes that were launched meanwhile.
func (c *Client) Terminate(ctx context.Context, selector Selector) ([]string, error) {
	alive, err := c.Alive(ctx, selector)
	if err != nil {
		return nil, err
	}
	left := ids(alive)
	running := slices.DeleteFunc(alive, Instance.ShuttingDown)
	for batch := range slices.Chunk(ids(running), batchSize) {
		if failure := c.terminate(ctx, batch); err == nil {
			err = failure
		}
	}
	return left, awserr.Wrap(err, "terminate the nodes of cluster %s", selector.Cluster)
}

// terminate halves a batch that one instance has spoiled, by its termination protection or by vanishing, so that the
// others still go.
func (c *Client) terminate(ctx context.Context, batch []string) error {
	_, err := c.api.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: batch})
	vanished := awserr.Code(err) == "InvalidInstanceID.NotFound"
	if half := len(batch) / 2; half > 0 && (vanished || awserr.Code(err) == "OperationNotPermitted") {
		return errors.Join(c.terminate(ctx, batch[:half]), c.terminate(ctx, batch[half:]))
	}
	if vanished {
		return nil
	}
	return err
}

// Alive describes the selected instances that are not terminated yet.
func (c *Client) Alive(ctx context.Context, selector Selector) ([]Instance, error) {
	// EC2 reads * and ? in a filter as wildcards, which would select other clusters.
	if selector.Cluster == "" || strings.ContainsAny(selector.Cluster, `*?\`) {
		return nil, fmt.Errorf("list nodes: %q is not a cluster name", selector.Cluster)
	}
	filters := []types.Filter{
		filter("tag:parallelcluster:cluster-name", selector.Cluster),
		filter("instance-state-name", "pending", "running", "stopping", "stopped", "shutting-down"),
	}
	if selector.ComputeOnly {
		filters = append(filters, filter("tag:parallelcluster:node-type", "Compute"))
	}
	found, err := c.list(ctx, &ec2.DescribeInstancesInput{Filters: filters, MaxResults: aws.Int32(pageSize)})
	// EC2 is eventually consistent, and a filter can lag behind the state that comes with an instance.
	found = slices.DeleteFunc(found, func(i Instance) bool { return i.State == string(types.InstanceStateNameTerminated) })
	return found, awserr.Wrap(err, "list the nodes of cluster %s", selector.Cluster)
}

func (c *Client) list(ctx context.Context, input *ec2.DescribeInstancesInput) ([]Instance, error) {
	var found []Instance
	for pages := ec2.NewDescribeInstancesPaginator(c.api, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, reservation := range page.Reservations {
			for i := range reservation.Instances {
				found = append(found, summarize(&reservation.Instances[i]))
			}
		}
	}
	return found, nil
}

func summarize(described *types.Instance) Instance {
	instance := Instance{
		ID:         aws.ToString(described.InstanceId),
		Type:       string(described.InstanceType),
		PrivateIP:  aws.ToString(described.PrivateIpAddress),
		PublicIP:   aws.ToString(described.PublicIpAddress),
		LaunchTime: aws.ToTime(described.LaunchTime),
	}
	if described.State != nil {
		instance.State = string(described.State.Name)
	}
	if described.Placement != nil {
		instance.PlacementGroup = aws.ToString(described.Placement.GroupName)
	}
	return instance
}

func filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

func ids(instances []Instance) []string {
	var list []string
	for _, instance := range instances {
		list = append(list, instance.ID)
	}
	return list
}
