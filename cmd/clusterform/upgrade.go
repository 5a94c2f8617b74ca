package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/upgrade"
	"clusterform/internal/document"
	"clusterform/internal/release"
)

func (a *app) upgradeCommand() *cobra.Command {
	var name, version string
	command := &cobra.Command{
		Use:   "upgrade --cluster NAME --to VERSION",
		Short: "Write the config and the steps that move a cluster to a later release",
		Long: "Write the config and the steps that move a cluster to a later release. It changes nothing in AWS.\n" +
			"The config goes to standard output, and the decisions and steps to standard error.",
		Example:           "  clusterform upgrade --cluster hpc --to " + release.Newest().Version + " > new.yaml",
		Args:              takes(0, 0, "no arguments; give the cluster with --cluster"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(command *cobra.Command, _ []string) error { return a.upgrade(command.Context(), name, version) },
	}
	command.Flags().StringVar(&name, "cluster", "", "the deployed cluster")
	command.Flags().StringVar(&version, "to", release.Newest().Version, "the release of the new cluster")
	return command
}

func (a *app) upgrade(ctx context.Context, name, version string) error {
	to, err := release.Find(version)
	if err != nil {
		return misuse("--to: %w", err)
	}
	if name == "" {
		return misuse("give the cluster's name with --cluster; clusterform list shows them")
	}
	old, err := a.readForUpgrade(ctx, name)
	if err != nil {
		return err
	}
	plan, err := upgrade.To(to, old)
	if err != nil {
		return refusal("%w", err)
	}
	if !a.wantsText() {
		a.show(struct {
			*upgrade.Plan
			// Config is text, as ParallelClusterConfigJson takes it, so that no format reorders or rounds it.
			Config string `json:"configJson"`
		}{plan, string(plan.Config.CompactJSON())}, nil)
		return nil
	}
	text, err := plan.Config.YAML()
	a.out.write(text)
	printUpgrade(a.log, plan)
	return err
}

func (a *app) readForUpgrade(ctx context.Context, name string) (old upgrade.Cluster, err error) {
	c, err := a.openCluster(ctx, name)
	if err != nil {
		return old, err
	}
	if !c.Updatable() {
		return old, refusal("cluster %s is %s, so its storage may still change; run clusterform doctor %[1]s", c.Name, c.Status)
	}
	if err := c.readConfig(ctx); err != nil {
		return old, err
	}
	stacks := stack.New(c.aws)
	body, err := stacks.Template(ctx, c.ID)
	if err != nil {
		return old, err
	}
	old = upgrade.Cluster{Name: c.Name, Version: c.Version(), Config: c.config, PhysicalIDs: map[string]string{}}
	if old.Template, err = document.ParseStored(body); err != nil {
		return old, fmt.Errorf("read the template of %s: %w", c.Name, err)
	}
	resources, err := stacks.Resources(ctx, c.ID, func(r stack.Resource) bool { return !r.Nested() })
	for _, resource := range resources {
		old.PhysicalIDs[resource.LogicalID] = resource.PhysicalID
	}
	return old, err
}

func printUpgrade(p *printer, plan *upgrade.Plan) {
	if len(plan.Decisions) > 0 {
		p.line("%s", bold.of("Decide first:"))
	}
	for _, decision := range plan.Decisions {
		p.line("- %s", strings.TrimPrefix(decision.Path+": "+decision.Message, ": "))
	}
	p.line("%s", bold.of("Then, in this order:"))
	for i, step := range plan.Steps {
		first, details, found := strings.Cut(step, "\n")
		p.line("%d. %s", i+1, first)
		if found {
			p.indented(5, details)
		}
	}
}
