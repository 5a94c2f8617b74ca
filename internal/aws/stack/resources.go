package stack

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"clusterform/internal/aws/awserr"
)

const nestedType = "AWS::CloudFormation::Stack"

// Resource is the state of one of a stack's resources at a time.
type Resource struct {
	// StackID is the stack that holds it, which may be a nested one.
	StackID               string
	LogicalID, PhysicalID string
	Type, Status, Reason  string
	Time                  time.Time
}

// OfStack reports whether this is the state of the stack itself, as events give it.
func (r Resource) OfStack() bool { return r.PhysicalID == r.StackID }

// Nested reports whether the resource is a nested stack that exists. Its PhysicalID is that stack's id.
func (r Resource) Nested() bool {
	_, isID := ParseID(r.PhysicalID)
	return r.Type == nestedType && isID && !r.OfStack()
}

// InProgress reports whether the resource is being created, updated or deleted.
func (r Resource) InProgress() bool { return strings.HasSuffix(r.Status, "_IN_PROGRESS") }

// Failed reports whether the last action on the resource failed or was cancelled.
func (r Resource) Failed() bool { return strings.HasSuffix(r.Status, "_FAILED") }

// Resources returns those that match. A nested stack that matches is replaced by its own that do, if there are any.
func (c *Client) Resources(ctx context.Context, id string, match func(Resource) bool) ([]Resource, error) {
	var found []Resource
	pages := cloudformation.NewListStackResourcesPaginator(c.api, &cloudformation.ListStackResourcesInput{StackName: &id})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if missing(err) {
			break
		}
		if err != nil {
			return found, awserr.Wrap(err, "list the resources of stack %s", nameOf(id))
		}
		for _, summary := range page.StackResourceSummaries {
			resource := Resource{
				StackID: id, LogicalID: aws.ToString(summary.LogicalResourceId), PhysicalID: aws.ToString(summary.PhysicalResourceId),
				Type: aws.ToString(summary.ResourceType), Status: string(summary.ResourceStatus),
				Reason: aws.ToString(summary.ResourceStatusReason), Time: aws.ToTime(summary.LastUpdatedTimestamp),
			}
			if !match(resource) {
				continue
			}
			var inner []Resource
			if resource.Nested() {
				inner, err = c.Resources(ctx, resource.PhysicalID, match)
			}
			if len(inner) == 0 {
				inner = []Resource{resource}
			}
			if found = append(found, inner...); err != nil {
				return found, err
			}
		}
	}
	return found, nil
}

// Holders returns the resources, of the region's stacks, that have this PhysicalResourceId.
func (c *Client) Holders(ctx context.Context, physicalID string) ([]Resource, error) {
	out, err := c.api.DescribeStackResources(ctx, &cloudformation.DescribeStackResourcesInput{PhysicalResourceId: &physicalID})
	if missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, awserr.Wrap(err, "find the stack that holds %s", nameOf(physicalID))
	}
	var found []Resource
	// The answer has that resource's siblings too.
	for _, r := range out.StackResources {
		if aws.ToString(r.PhysicalResourceId) == physicalID {
			found = append(found, Resource{
				StackID: aws.ToString(r.StackId), LogicalID: aws.ToString(r.LogicalResourceId), PhysicalID: physicalID,
				Type: aws.ToString(r.ResourceType), Status: string(r.ResourceStatus),
			})
		}
	}
	return found, nil
}
