package main

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) configCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "config NAME",
		Short: "Print a cluster's deployed config",
		Long: "Print a cluster's deployed config, with its key order, types and digits, as YAML or with --output json.\n" +
			"It holds the Args of custom actions as they were given.",
		Example:           "  clusterform config hpc > cluster.yaml",
		Args:              takes(1, 1, "one cluster name"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(command *cobra.Command, args []string) error { return a.printConfig(command.Context(), args[0]) },
	}
}

// printConfig does without show, whose YAML sorts keys and rounds numbers.
func (a *app) printConfig(ctx context.Context, name string) error {
	c, err := a.openCluster(ctx, name)
	if err != nil {
		return err
	}
	if err := c.readConfig(ctx); err != nil {
		return err
	}
	if a.output.value == "json" {
		a.out.write(c.config.JSON())
		return nil
	}
	text, err := c.config.YAML()
	a.out.write(text)
	return err
}
