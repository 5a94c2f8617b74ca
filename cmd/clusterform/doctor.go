package main

import (
	"context"

	"github.com/spf13/cobra"

	"clusterform/internal/cluster/diagnosis"
)

type examination struct {
	Cluster     string              `json:"clusterName"`
	Region      string              `json:"region"`
	Version     string              `json:"version"`
	StackStatus string              `json:"stackStatus"`
	Healthy     bool                `json:"healthy"`
	Problems    []diagnosis.Problem `json:"problems"`
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "doctor NAME",
		Short:             "Say why a cluster is stuck or failed, and how to fix it",
		Long:              "Say why a cluster is stuck or failed, and how to fix it. It changes nothing, and works on any release.",
		Example:           "  clusterform doctor hpc --region eu-west-1",
		Args:              takes(1, 1, "one cluster name"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(command *cobra.Command, args []string) error { return a.doctor(command.Context(), args[0]) },
	}
}

func (a *app) doctor(ctx context.Context, name string) error {
	c, err := a.openCluster(ctx, name)
	if err != nil {
		return err
	}
	problems, err := c.diagnosis.Doctor(ctx, c.Stack)
	if err != nil {
		return err
	}
	result := examination{
		Cluster: c.Name, Region: c.Region(), Version: c.Version(), StackStatus: string(c.Status),
		Healthy: len(problems) == 0, Problems: append([]diagnosis.Problem{}, problems...),
	}
	a.show(result, result.print)
	if !result.Healthy {
		return exitNo
	}
	return nil
}

func (e examination) print(p *printer) {
	p.line("Cluster %s (%s, ParallelCluster %s) is %s.", bold.of(e.Cluster), e.Region, e.Version, e.StackStatus)
	printProblems(p, e.Problems)
	if e.Healthy {
		p.line("%s", green.of("Its stack is healthy."))
	}
}
