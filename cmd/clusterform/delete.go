package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/spf13/cobra"

	"clusterform/internal/aws/stack"
	"clusterform/internal/clock"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/teardown"
)

type deleteOptions struct {
	waitOptions
	force bool
}

type deletion struct {
	Cluster    string              `json:"clusterName"`
	Deleted    bool                `json:"deleted"`
	Problems   []diagnosis.Problem `json:"problems"`
	LeftBehind []leftover          `json:"leftBehind"`
}

type leftover struct {
	LogicalID  string `json:"logicalId"`
	Type       string `json:"type"`
	PhysicalID string `json:"physicalId"`
}

func (a *app) deleteCommand() *cobra.Command {
	var options deleteOptions
	command := &cobra.Command{
		Use:   "delete NAME",
		Short: "Delete a cluster with live progress, and say what blocks it",
		Long: "Delete a cluster with live progress, and say what blocks it. This ends its jobs, and erases the storage\n" +
			"whose DeletionPolicy is Delete. It asks first, and warns if a parent stack owns the cluster. If the stack is\n" +
			"already gone, it terminates the compute nodes that are left.",
		Example:           "  clusterform delete hpc --region eu-west-1 --force",
		Args:              takes(1, 1, "one cluster name"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			return a.delete(command.Context(), args[0], options)
		},
	}
	command.Flags().BoolVar(&options.force, "force", false, "clear what blocks the delete, as the property ForceDelete does")
	options.register(command, 2*time.Hour)
	return command
}

func (a *app) delete(ctx context.Context, name string, options deleteOptions) error {
	cfg, err := a.connect(ctx, a.region)
	if err != nil {
		return err
	}
	found, err := stack.New(cfg).Describe(ctx, name)
	if err != nil {
		return err
	}
	notFound := requireCluster(found, name, cfg.Region)
	if found.Gone() {
		return a.deleteLeftovers(ctx, cfg, name, options, notFound)
	}
	if notFound != nil {
		return notFound
	}
	c := a.newCluster(cfg, found)
	for _, warning := range c.deletionWarnings(ctx) {
		a.log.line("%s %s", yellow.of("Warning:"), warning)
	}
	if err := a.confirm(ctx, options.waitOptions, "Delete "+c.place()+", and end its jobs?"); err != nil {
		return err
	}
	a.log.line("Deleting cluster %s, which is %s.", c.Name, string(c.Status))
	work := a.teardownOptions(options)
	work.Diagnosis = c.diagnosis
	return a.tearDown(ctx, c.Name, teardown.New(cfg, c.ID, work), options)
}

// deleteLeftovers terminates the compute nodes that have outlived their stack. If there are none, it returns notFound.
func (a *app) deleteLeftovers(ctx context.Context, cfg aws.Config, name string, options deleteOptions, notFound error) error {
	// A pattern would select the nodes of other clusters.
	if strings.ContainsAny(name, `*?\:`) {
		return notFound
	}
	left, err := countComputeNodes(ctx, cfg, name)
	if err != nil || left == 0 {
		return cmp.Or(err, notFound)
	}
	a.log.line("The stack of cluster %s is gone, and has left %s.", name, count(left, "compute node"))
	if err := a.confirm(ctx, options.waitOptions, "Terminate the nodes of cluster "+name+" in "+cfg.Region+"?"); err != nil {
		return err
	}
	return a.tearDown(ctx, name, teardown.Leftovers(cfg, name, a.teardownOptions(options)), options)
}

func (a *app) teardownOptions(options deleteOptions) teardown.Options {
	return teardown.Options{
		Token: "clusterform-" + rand.Text(), Force: options.force, ForceAdvice: "To have that done for you, run this again with --force.",
		Poll: options.poll, Clock: clock.System{}, Log: a.warningLog(),
		OnEvent: func(event stack.Event) { printEvent(a.log, event.Resource) },
	}
}

func (a *app) tearDown(ctx context.Context, name string, work *teardown.Deletion, options deleteOptions) error {
	bounded, cancel := context.WithTimeout(ctx, options.timeout)
	defer cancel()
	err := work.Run(bounded)
	result := deletion{Cluster: name, Deleted: err == nil, Problems: []diagnosis.Problem{}, LeftBehind: []leftover{}}
	switch problem, blocked := errors.AsType[diagnosis.Problem](err); {
	case blocked:
		result.Problems = append(result.Problems, problem)
	case err != nil && bounded.Err() != nil:
		a.log.line("CloudFormation may still be deleting the stack. See clusterform doctor %s.", name)
		return fmt.Errorf("stopped waiting after %s", options.timeout)
	case err != nil:
		return err
	}
	for _, left := range work.LeftBehind(ctx) {
		result.LeftBehind = append(result.LeftBehind, leftover{left.LogicalID, left.Type, left.PhysicalID})
	}
	a.show(result, result.print)
	return exitUnless(result.Deleted)
}

func printEvent(p *printer, r stack.Resource) {
	look := yellow
	if r.Failed() {
		look = red
	} else if !r.InProgress() {
		look = green
	}
	p.line("%s  %s  %s", faint.of(r.Time.Local().Format(time.TimeOnly)), look.of(fmt.Sprintf("%-18s", r.Status)), r.LogicalID)
}

func (d deletion) print(p *printer) {
	if !d.Deleted {
		p.line("Cluster %s is %s.", d.Cluster, red.of("not deleted"))
		printProblems(p, d.Problems)
		return
	}
	p.line("Cluster %s is %s.", d.Cluster, green.of("deleted"))
	for _, left := range d.LeftBehind {
		p.line("%s %s (%s, %s)", yellow.of("Left behind:"), left.PhysicalID, left.LogicalID, left.Type)
	}
}
