package main

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/spf13/cobra"

	"clusterform/internal/builder"
	"clusterform/internal/builder/builtin"
	"clusterform/internal/builder/clusterapi"
	"clusterform/internal/check/update"
	"clusterform/internal/check/validate"
	"clusterform/internal/cluster/fleet"
)

type planOptions struct {
	*validatorFlags
	cluster, apiURL, apiRole string
}

func (a *app) planCommand() *cobra.Command {
	var options planOptions
	command := &cobra.Command{
		Use:   "plan {OLD | --cluster NAME} NEW",
		Short: "Say what an update would change, and whether it would be accepted",
		Long: "Say what an update would change, and whether it would be accepted. Two files need no AWS account.\n" +
			"It exits with 0 if the update is safe, 4 if nodes must be stopped first, and 1 if it would be refused.",
		Example: "  clusterform plan deployed.yaml cluster.yaml\n  clusterform plan --cluster hpc cluster.yaml",
		Args: func(command *cobra.Command, args []string) error {
			if options.cluster != "" {
				return takes(1, 1, "one config file beside --cluster")(command, args)
			}
			if options.apiURL != "" || options.apiRole != "" {
				return errors.New("an API judges only a deployed cluster, so add --cluster")
			}
			return takes(2, 2, "two config files, or --cluster and one")(command, args)
		},
		ValidArgsFunction: completeFiles,
		RunE:              func(command *cobra.Command, args []string) error { return a.plan(command.Context(), args, options) },
	}
	options.validatorFlags = a.newValidatorFlags(command)
	command.Flags().StringVar(&options.cluster, "cluster", "", "compare with the config that this cluster runs")
	command.Flags().StringVar(&options.apiURL, "api-url", "", "ask this ParallelCluster API, as the property ApiUrl does")
	command.Flags().StringVar(&options.apiRole, "api-role-arn", "", "the role with which to call that API")
	return command
}

func (a *app) plan(ctx context.Context, paths []string, options planOptions) (err error) {
	var result *plan
	if options.cluster == "" {
		result, err = a.planFiles(ctx, paths[0], paths[1], options)
	} else {
		result, err = a.planCluster(ctx, paths[0], options)
	}
	if err != nil {
		return err
	}
	result.conclude(options.failureLevel())
	a.show(result, result.print)
	return result.exitCode()
}

func (a *app) planFiles(ctx context.Context, oldPath, newPath string, options planOptions) (*plan, error) {
	_, deployed, err := readConfig(ctx, oldPath)
	if err != nil {
		return nil, err
	}
	f, requested, err := readConfig(ctx, newPath)
	if err != nil {
		return nil, err
	}
	region, err := a.regionFor(f)
	if err != nil {
		return nil, err
	}
	changes := update.Compare(deployed, requested, nil)
	var found findings
	// The function does not check a config that has not changed.
	if len(changes) > 0 {
		found = checkOffline(ctx, f, validate.Input{Config: requested, Region: region, Suppress: options.suppress})
	}
	return newPlan(f, changes, found), nil
}

func (a *app) planCluster(ctx context.Context, path string, options planOptions) (*plan, error) {
	f, err := readFile(ctx, path)
	if err != nil {
		return nil, err
	}
	cfg, err := a.connectFor(ctx, f)
	if err != nil {
		return nil, err
	}
	judge, err := options.builder(cfg)
	if err != nil {
		return nil, misuse("--api-url: %w", err)
	}
	deployed, err := findCluster(ctx, cfg, options.cluster)
	if err != nil {
		return nil, err
	}
	if err := judge.Accepts(ctx, deployed); err != nil {
		return nil, errors.Join(err, errors.New("here, --api-url stands for ApiUrl"))
	}
	request, err := newRequest(ctx, cfg, deployed.Name, f)
	if err != nil {
		return nil, err
	}
	request.Suppress, request.FailureLevel = options.suppress, options.failureLevel()
	planned, err := judge.PlanUpdate(ctx, request, deployed)
	if err != nil {
		return nil, f.locate(err)
	}
	result := newPlan(f, planned.Changes, f.findings(planned.Findings))
	result.StackStatus, result.heldUp = string(deployed.Status), !deployed.Updatable()
	if result.needs.Has(update.StoppedFleet) {
		if result.FleetStatus, err = judge.Fleet(ctx, deployed); result.FleetStatus == fleet.Stopped {
			result.needs &^= update.StoppedFleet
		}
	}
	return result, err
}

func (o planOptions) builder(cfg aws.Config) (builder.Builder, error) {
	if o.apiURL == "" {
		return builtin.New(cfg, builtin.Options{}), nil
	}
	return clusterapi.New(cfg, o.apiURL, o.apiRole)
}
