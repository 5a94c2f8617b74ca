package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"clusterform/internal/aws/stack"
	"clusterform/internal/check/update"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/config"
	"clusterform/internal/document"
)

// deletionWarnings says who still counts on the cluster, and which data goes with it.
func (c *cluster) deletionWarnings(ctx context.Context) (warnings []string) {
	if owner := c.owner(ctx); owner != (tags.Owner{}) {
		parent, _ := stack.ParseID(owner.Parent)
		warnings = append(warnings, fmt.Sprintf("resource %s of the parent stack %s owns this cluster, and its next update "+
			"would create it again. Unless that stack is stuck, remove the resource from it instead.", owner.Resource, parent.Name))
	} else if c.Tags[config.CustomResourceTag] != "" {
		warnings = append(warnings, "the official custom resource made this cluster, so a parent stack may still own it.")
	}
	var erased []string
	for _, change := range update.Erasures(c.config, document.NewMap()) {
		erased = append(erased, change.Storage)
	}
	if erased != nil {
		warnings = append(warnings, "this erases the shared storage "+strings.Join(erased, ", ")+".")
	}
	return warnings
}

// owner returns the resource that holds the cluster, if its stack still exists.
func (c *cluster) owner(ctx context.Context) tags.Owner {
	// An adopted cluster has no owner in its tags. CloudFormation answers with an error if no stack holds the id.
	holders, err := cloudformation.NewFromConfig(c.aws).DescribeStackResources(ctx,
		&cloudformation.DescribeStackResourcesInput{PhysicalResourceId: &c.ID})
	if err == nil {
		for _, r := range holders.StackResources {
			if aws.ToString(r.PhysicalResourceId) == c.ID && aws.ToString(r.StackId) != c.ID {
				return tags.Owner{Parent: aws.ToString(r.StackId), Resource: aws.ToString(r.LogicalResourceId)}
			}
		}
	}
	creator := tags.OwnerOf(c.Stack)
	id, known := stack.ParseID(creator.Parent)
	if !known {
		return tags.Owner{}
	}
	there := c.aws.Copy()
	there.Region = id.Region
	if parent, err := stack.New(there).Describe(ctx, creator.Parent); err == nil && parent.Gone() {
		return tags.Owner{}
	}
	return creator
}
