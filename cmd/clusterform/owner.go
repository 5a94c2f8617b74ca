package main

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"clusterform/internal/aws/s3object"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/config"
	"clusterform/internal/provider/records"
)

// The usual types of a cluster's resource. Any custom resource can be one.
const ownType, officialType = "Custom::ParallelCluster", "Custom::PclusterCluster"

// owner is the resource of a parent stack that holds a cluster.
type owner struct {
	StackName string `json:"stackName"`
	StackID   string `json:"stackId"`
	LogicalID string `json:"logicalId"`
}

func newOwner(parentID, logicalID string) *owner {
	id, _ := stack.ParseID(parentID)
	return &owner{StackName: id.Name, StackID: parentID, LogicalID: logicalID}
}

// sharedRecord is zero if the cluster has none, or if it cannot be read.
func (c *cluster) sharedRecord(ctx context.Context) (records.Shared, error) {
	if file := records.SharedOf(s3object.New(c.aws), c.Stack); file != nil {
		return file.Load(ctx)
	}
	return records.Shared{}, nil
}

// owner returns nil if no stack that still exists holds the cluster.
func (c *cluster) owner(ctx context.Context, shared records.Shared) *owner {
	claimed := shared.Owner
	if claimed == (tags.Owner{}) || shared.Released {
		// Tags show no adoption, and an earlier build recorded one only in its provider's bucket.
		if holder := c.holder(ctx); holder != nil || shared.Released {
			return holder
		}
		claimed = tags.OwnerOf(c.Stack)
	}
	id, known := stack.ParseID(claimed.Parent)
	if !known {
		return nil
	}
	if parent, err := stack.New(inRegion(c.aws, id.Region)).Describe(ctx, claimed.Parent); err == nil && parent.Gone() {
		return nil
	}
	return newOwner(claimed.Parent, claimed.Resource)
}

// holder asks CloudFormation which resource has the cluster as its PhysicalResourceId. The official resource's is the name.
func (c *cluster) holder(ctx context.Context) *owner {
	physicalIDs := []string{c.ID}
	if c.Tags[config.CustomResourceTag] != "" {
		physicalIDs = append(physicalIDs, c.Name)
	}
	for _, id := range physicalIDs {
		holders, _ := stack.New(c.aws).Holders(ctx, id)
		if i := slices.IndexFunc(holders, isCustomResource); i >= 0 {
			return newOwner(holders[i].StackID, holders[i].LogicalID)
		}
	}
	return nil
}

func isCustomResource(r stack.Resource) bool {
	custom := strings.HasPrefix(r.Type, "Custom::") || r.Type == "AWS::CloudFormation::CustomResource"
	return custom && r.Status != "DELETE_COMPLETE" && r.Status != "DELETE_SKIPPED"
}

// ownedClusters returns the clusters of a parent and of its nested stacks. isParent says that it has a resource for one,
// even if that has no cluster.
func ownedClusters(ctx context.Context, cfg aws.Config, parent *stack.Stack) (owned []*stack.Stack, isParent bool, err error) {
	resources, err := stack.New(cfg).Resources(ctx, parent.ID, func(stack.Resource) bool { return true })
	if err != nil {
		return nil, false, err
	}
	for _, r := range resources {
		isParent = isParent || r.Type == ownType || r.Type == officialType
		if !isCustomResource(r) {
			continue
		}
		found, err := clusterOf(ctx, cfg, r)
		if err != nil {
			return nil, false, err
		}
		if !found.Gone() && found.Version() != "" {
			owned, isParent = append(owned, found), true
		}
	}
	return owned, isParent, nil
}

// clusterOf returns the stack behind a custom resource, or nil.
func clusterOf(ctx context.Context, cfg aws.Config, r stack.Resource) (*stack.Stack, error) {
	switch id, isID := stack.ParseID(r.PhysicalID); {
	case isID:
		return stack.New(inRegion(cfg, id.Region)).Describe(ctx, r.PhysicalID)
	case r.Type == officialType && r.Status != "CREATE_FAILED" && r.PhysicalID != "":
		return stack.New(cfg).Describe(ctx, r.PhysicalID)
	case r.Type != ownType && !r.InProgress() && !r.Failed():
		return nil, nil
	}
	// Until its Create succeeds, the resource does not have the cluster's id.
	all, err := stack.New(cfg).List(ctx)
	creator := tags.Owner{Parent: r.StackID, Resource: r.LogicalID}
	if i := slices.IndexFunc(all, func(s *stack.Stack) bool { return tags.OwnerOf(s) == creator }); i >= 0 {
		return all[i], nil
	}
	return nil, err
}

func inRegion(cfg aws.Config, region string) aws.Config {
	there := cfg.Copy()
	there.Region = region
	return there
}
