package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clusterform/internal/aws/stack"
	"clusterform/internal/clock"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/teardown"
)

type deleteOptions struct {
	force, yes    bool
	poll, timeout time.Duration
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
			"whose DeletionPolicy is Delete. It asks first, and warns if a parent stack owns the cluster.",
		Example:           "  clusterform delete hpc --region eu-west-1 --force",
		Args:              takes(1, 1, "one cluster name"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			return a.delete(command.Context(), args[0], options)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&options.force, "force", false, "clear what blocks the delete, as the property ForceDelete does")
	flags.BoolVarP(&options.yes, "yes", "y", false, "do not ask first")
	flags.DurationVar(&options.poll, "poll-interval", 5*time.Second, "how often to look at the stack")
	flags.DurationVar(&options.timeout, "timeout", 2*time.Hour, "how long to wait in all")
	return command
}

func (a *app) delete(ctx context.Context, name string, options deleteOptions) error {
	if options.poll <= 0 || options.timeout <= 0 {
		return misuse("--poll-interval and --timeout must be above zero, as in 10s")
	}
	c, err := a.openCluster(ctx, name)
	if err != nil {
		return err
	}
	for _, warning := range c.deletionWarnings(ctx) {
		a.log.line("%s %s", yellow.of("Warning:"), warning)
	}
	if !options.yes {
		if err := a.confirm(ctx, c); err != nil {
			return err
		}
	}
	result, err := a.tearDown(ctx, c, options)
	if err != nil {
		return err
	}
	a.show(result, result.print)
	if !result.Deleted {
		return exitNo
	}
	return nil
}

func (a *app) confirm(ctx context.Context, c *cluster) error {
	id, _ := stack.ParseID(c.ID)
	question := fmt.Sprintf("Delete cluster %s in %s of account %s, and end its jobs? [y/N]", c.Name, id.Region, id.Account)
	answer, err := a.ask(ctx, question, "pass --yes to delete without being asked")
	if err == nil && !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes") {
		return refusal("cluster %s is not deleted", c.Name)
	}
	return err
}

func (a *app) tearDown(ctx context.Context, c *cluster, options deleteOptions) (deletion, error) {
	work := teardown.New(c.aws, c.ID, teardown.Options{
		Token: "clusterform-" + rand.Text(), Force: options.force, ForceAdvice: "To have that done for you, run this again with --force.",
		Poll: options.poll, Clock: clock.System{}, Log: c.log, Diagnosis: c.diagnosis,
		OnEvent: func(event stack.Event) { printEvent(a.log, event.Resource) },
	})
	a.log.line("Deleting cluster %s, which is %s.", c.Name, string(c.Status))
	bounded, cancel := context.WithTimeout(ctx, options.timeout)
	defer cancel()
	err := work.Run(bounded)
	result := deletion{Cluster: c.Name, Deleted: err == nil, Problems: []diagnosis.Problem{}, LeftBehind: []leftover{}}
	switch problem, blocked := errors.AsType[diagnosis.Problem](err); {
	case blocked:
		result.Problems = append(result.Problems, problem)
	case err != nil && bounded.Err() != nil:
		a.log.line("CloudFormation may still be deleting the stack. See clusterform doctor %s.", c.Name)
		return result, fmt.Errorf("stopped waiting after %s", options.timeout)
	case err != nil:
		return result, err
	}
	for _, left := range work.LeftBehind(ctx) {
		result.LeftBehind = append(result.LeftBehind, leftover{left.LogicalID, left.Type, left.PhysicalID})
	}
	return result, nil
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
