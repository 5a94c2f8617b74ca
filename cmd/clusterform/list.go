package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/fleet"
	"clusterform/internal/parallel"
)

// batchFleet stands for the status of a fleet that AWS Batch runs.
const batchFleet fleet.Status = "AWS_BATCH"

type clusterList struct {
	Region   string           `json:"region"`
	Clusters []clusterSummary `json:"clusters"`
}

type clusterSummary struct {
	Cluster     string       `json:"clusterName"`
	Version     string       `json:"version"`
	StackStatus string       `json:"stackStatus"`
	Fleet       fleet.Status `json:"fleetStatus"`
	Owner       *owner       `json:"owner"`
}

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "list",
		Short:             "List the region's clusters, and the parent stack that owns each",
		Example:           "  clusterform list --region eu-west-1",
		Args:              takes(0, 0, "no arguments"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(command *cobra.Command, _ []string) error { return a.list(command.Context()) },
	}
}

func (a *app) list(ctx context.Context) error {
	cfg, err := a.connect(ctx, a.region)
	if err != nil {
		return err
	}
	stacks, err := stack.New(cfg).List(ctx)
	if err != nil {
		return err
	}
	stacks = slices.DeleteFunc(stacks, func(s *stack.Stack) bool { return s.Version() == "" })
	slices.SortFunc(stacks, func(a, b *stack.Stack) int { return cmp.Compare(a.Name, b.Name) })
	result := clusterList{Region: cfg.Region, Clusters: make([]clusterSummary, len(stacks))}
	// One cluster that cannot be read does not hide the others.
	if err := parallel.Each(stacks, func(i int, s *stack.Stack) (err error) {
		result.Clusters[i], err = a.newCluster(cfg, s).summary(ctx)
		return err
	}); err != nil {
		a.log.line("%s some fleets or owners may be missing: %v", yellow.of("Warning:"), err)
	}
	a.show(result, result.print)
	return nil
}

// summary holds what could be read, even with an error.
func (c *cluster) summary(ctx context.Context) (clusterSummary, error) {
	shared, recordErr := c.sharedRecord(ctx)
	summary := clusterSummary{Cluster: c.Name, Version: c.Version(), StackStatus: string(c.Status), Fleet: batchFleet, Owner: c.owner(ctx, shared)}
	var fleetErr error
	if c.BatchEnvironment() == "" {
		summary.Fleet, fleetErr = fleet.New(c.aws, time.Now).Status(ctx, c.Name)
	}
	return summary, cmp.Or(fleetErr, recordErr)
}

func (l clusterList) print(p *printer) {
	if len(l.Clusters) == 0 {
		p.line("There are no clusters in %s.", l.Region)
		return
	}
	rows := [][]string{{"NAME", "RELEASE", "STATUS", "FLEET", "OWNER"}}
	for _, each := range l.Clusters {
		parent := "-"
		if each.Owner != nil {
			parent = each.Owner.StackName + " (" + each.Owner.LogicalID + ")"
		}
		rows = append(rows, []string{each.Cluster, each.Version, each.StackStatus, string(each.Fleet), parent})
	}
	p.table(rows)
}
