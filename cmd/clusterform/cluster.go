package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/artifacts"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/config/redact"
	"clusterform/internal/document"
)

// findCluster refuses a stack that is not a cluster's.
func findCluster(ctx context.Context, cfg aws.Config, name string) (*stack.Stack, error) {
	found, err := stack.New(cfg).Describe(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case found.Gone():
		return nil, refusal("there is no cluster %s in %s; check its name, --region and --profile", name, cfg.Region)
	case found.Version() == "":
		return nil, refusal("stack %s is not a cluster; give the ClusterName, not the name of a parent or nested stack", name)
	}
	return found, nil
}

// cluster is a deployed cluster, and the means to diagnose it.
type cluster struct {
	*stack.Stack
	aws aws.Config
	// config is nil if it cannot be read.
	config    *document.Node
	log       *slog.Logger
	diagnosis *diagnosis.Client
}

func (a *app) openCluster(ctx context.Context, name string) (*cluster, error) {
	cfg, err := a.connect(ctx, a.region)
	if err != nil {
		return nil, err
	}
	c := &cluster{aws: cfg, log: warningLog()}
	if c.Stack, err = findCluster(ctx, cfg, name); err != nil {
		return nil, err
	}
	// A failed or half-deleted cluster may have lost its files.
	if c.config, err = artifacts.DeployedConfig(ctx, cfg, c.Stack); err != nil {
		c.log.WarnContext(ctx, "going on without the cluster's config", "error", err)
	}
	c.diagnosis = diagnosis.New(cfg, c.log, redact.In(c.config))
	return c, nil
}

// warningLog shows what the function would log as a warning.
func warningLog() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{
		Level: slog.LevelWarn,
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if attr.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return attr
		},
	}))
}

func printProblems(p *printer, problems []diagnosis.Problem) {
	for _, problem := range problems {
		p.line("\n%s %s", red.of("Problem:"), problem.Cause)
		if problem.Advice != "" {
			p.line("%s %s", bold.of("To do:"), problem.Advice)
		}
	}
}
