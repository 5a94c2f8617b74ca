package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"clusterform/internal/check/lookup"
	"clusterform/internal/check/validate"
	"clusterform/internal/cluster/tags"
)

// anyName stands in for a cluster's name where none is given.
const anyName = "cluster"

type validation struct {
	Valid    bool     `json:"valid"`
	Findings findings `json:"findings"`
}

type validateOptions struct {
	*validatorFlags
	offline bool
	cluster string
}

func (a *app) validateCommand() *cobra.Command {
	var options validateOptions
	command := &cobra.Command{
		Use:   "validate FILE...",
		Short: "List every mistake in a config, with its place",
		Long: "List every mistake in a config, with its place. FILE is JSON or YAML, and - is standard input.\n" +
			"It exits with 1 if a finding reaches the failure level, and changes nothing.",
		Example:           "  clusterform validate --offline cluster.yaml",
		Args:              takes(1, math.MaxInt, "one or more config files"),
		ValidArgsFunction: completeFiles,
		RunE:              func(command *cobra.Command, args []string) error { return a.validate(command.Context(), args, options) },
	}
	options.validatorFlags = a.newValidatorFlags(command)
	command.Flags().BoolVar(&options.offline, "offline", false, "skip the checks that need an AWS account")
	command.Flags().StringVar(&options.cluster, "cluster", "", "the cluster's name, which some checks read")
	return command
}

func (a *app) validate(ctx context.Context, paths []string, options validateOptions) error {
	result := validation{Findings: findings{}}
	for _, path := range paths {
		found, err := a.check(ctx, path, options)
		if err != nil && !errors.As(err, &found) {
			return err
		}
		result.Findings = append(result.Findings, found...)
	}
	result.Valid = !result.Findings.reach(options.failureLevel())
	a.show(result, func(p *printer) { result.print(p, options.offline) })
	if !result.Valid {
		return exitNo
	}
	return nil
}

func (a *app) check(ctx context.Context, path string, options validateOptions) (findings, error) {
	f, cluster, err := readConfig(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := tags.Check(f.doc, nil); err != nil {
		return nil, findings{{f.placeOf("Tags"), level(validate.Error), "Schema", "Tags", err.Error()}}
	}
	input := validate.Input{Config: cluster, Name: options.cluster, Suppress: options.suppress}
	if input.Region, err = a.regionFor(f); err != nil {
		return nil, err
	}
	if options.offline {
		return checkOffline(ctx, f, input), nil
	}
	cfg, err := a.connect(ctx, input.Region)
	if err != nil {
		return nil, fmt.Errorf("%w\nWith --offline, the checks that need no account still run", err)
	}
	input.Region, input.Name = cfg.Region, cmp.Or(input.Name, anyName)
	results, err := validate.All(ctx, lookup.New(cfg), input)
	found := f.findings(results)
	if err != nil || found.reach(validate.Error) {
		return found, err
	}
	_, err = compile(ctx, cfg, input.Name, f)
	if refusals, refused := errors.AsType[findings](err); refused {
		return append(refusals, found...), nil
	}
	return found, err
}

// checkOffline asks the compiler too, once the validators have no error.
func checkOffline(ctx context.Context, f *file, input validate.Input) findings {
	found := f.findings(validate.Offline(input))
	if found.reach(validate.Error) {
		return found
	}
	// What the local cloud lacks or fails at says nothing of the config.
	_, err := compileOffline(ctx, input.Region, input.Name, f)
	refusals, _ := errors.AsType[findings](err)
	refusals = slices.DeleteFunc(refusals, func(f finding) bool { return f.Check == accountCheck })
	return append(refusals, found...)
}

func (v validation) print(p *printer, offline bool) {
	v.Findings.print(p)
	verdict, scope := green.of("Valid"), ""
	if !v.Valid {
		verdict = red.of("Invalid")
	} else if offline {
		scope = " The checks that need an AWS account did not run."
	}
	p.line("%s: %s.%s", verdict, count(len(v.Findings), "finding"), scope)
}
