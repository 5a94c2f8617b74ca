package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/nodes"
)

// cleanUp goes on past a failure, and names everything that is left.
func (c *check) cleanUp(ctx context.Context) error {
	var problems []error
	if c.parentID != "" {
		problems = append(problems, c.deleteCluster(ctx))
	}
	switch {
	case errors.Join(problems...) != nil:
		problems = append(problems, fmt.Errorf("stack %s-provider is kept, since %[1]s cannot be deleted without it: "+
			"run `clusterform doctor %[1]s`, then delete the two in that order", c.name))
	case c.providerID != "":
		problems = append(problems, c.deleteProvider(ctx))
	}
	if c.bucket != "" {
		problems = append(problems, c.deleteBucket(ctx, c.bucket))
	}
	return errors.Join(problems...)
}

// deleteCluster does not rely on the provider, which may be what is broken.
func (c *check) deleteCluster(ctx context.Context) error {
	parentErr := c.deleteStack(ctx, c.parentID)
	_, nodesErr := nodes.New(ec2.NewFromConfig(c.aws)).Terminate(ctx, c.allNodes())
	cluster, err := stack.New(c.aws).Describe(ctx, c.cluster())
	if err == nil && !cluster.Gone() {
		err = c.deleteStack(ctx, cluster.ID)
	}
	if parentErr != nil && err == nil {
		parentErr = c.deleteStack(ctx, c.parentID)
	}
	return errors.Join(parentErr, nodesErr, err)
}

// deleteProvider also deletes what that stack retains, after a failed create too.
func (c *check) deleteProvider(ctx context.Context) error {
	if err := c.deleteStack(ctx, c.providerID); err != nil {
		return err
	}
	resources, err := stack.New(c.aws).Resources(ctx, c.providerID, func(r stack.Resource) bool { return r.PhysicalID != "" })
	problems := []error{err}
	for _, resource := range resources {
		switch resource.Type {
		case "AWS::S3::Bucket":
			problems = append(problems, c.deleteBucket(ctx, resource.PhysicalID))
		case "AWS::Logs::LogGroup":
			_, err := cloudwatchlogs.NewFromConfig(c.aws).DeleteLogGroup(ctx, &cloudwatchlogs.DeleteLogGroupInput{LogGroupName: &resource.PhysicalID})
			if awserr.Code(err) != "ResourceNotFoundException" {
				problems = append(problems, awserr.Wrap(err, "delete log group %s", resource.PhysicalID))
			}
		}
	}
	return errors.Join(problems...)
}
