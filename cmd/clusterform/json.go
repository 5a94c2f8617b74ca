package main

import (
	"github.com/spf13/cobra"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

func (a *app) jsonCommand() *cobra.Command {
	var indent, quote bool
	command := &cobra.Command{
		Use:               "json FILE",
		Short:             "Print a config as the JSON that ParallelClusterConfigJson takes",
		Long:              "Print a config as the JSON that ParallelClusterConfigJson takes. It is not validated, so any release's will do.",
		Example:           "  clusterform json cluster.yaml",
		Args:              takes(1, 1, "one config file"),
		ValidArgsFunction: completeFiles,
		RunE: func(command *cobra.Command, args []string) error {
			f, err := readFile(command.Context(), args[0])
			if err != nil {
				return err
			}
			text := f.doc.CompactJSON()
			switch {
			case quote:
				a.out.write(document.NewString(string(text)).JSON())
			case indent:
				a.out.write(f.doc.JSON())
			default:
				a.out.write(append(text, '\n'))
			}
			return nil
		},
	}
	command.Flags().BoolVar(&indent, "indent", false, "print it on several lines, for a YAML block")
	command.Flags().BoolVar(&quote, "quote", false, "print it as one quoted string, for a template in JSON")
	command.MarkFlagsMutuallyExclusive("indent", "quote")
	return command
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "schema",
		Short:             "Print the config's JSON Schema, for completion in editors",
		Example:           "  clusterform schema > cluster.schema.json",
		Args:              takes(0, 0, "no arguments"),
		ValidArgsFunction: cobra.NoFileCompletions,
		Run:               func(*cobra.Command, []string) { a.out.write(config.JSONSchema().JSON()) },
	}
}
