// Package builtin builds a Slurm cluster's stack with Clusterform's own compiler.
package builtin

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"clusterform/internal/aws/stack"
	"clusterform/internal/builder"
	"clusterform/internal/cluster/fleet"
	"clusterform/internal/config"
)

// Options are what a Builder takes from its host.
type Options struct {
	// Executable is the program that a new cluster's cleanup functions run. It is this process's if empty.
	Executable string
	// Now is time.Now if nil.
	Now func() time.Time
}

// Builder implements builder.Builder.
type Builder struct {
	cfg     aws.Config
	options Options
}

// New returns the builder of the config's region. It calls nothing.
func New(cfg aws.Config, options Options) *Builder {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Builder{cfg: cfg, options: options}
}

// Accepts implements builder.Builder.
func (b *Builder) Accepts(_ context.Context, deployed *stack.Stack) error {
	if release := deployed.Version(); release != config.Version {
		return fmt.Errorf("cluster %s is of ParallelCluster %s, and the built-in builder is for %s: "+
			"set ApiUrl to a ParallelCluster API of %[2]s", deployed.Name, release, config.Version)
	}
	if deployed.Parameters["Scheduler"] == "awsbatch" {
		return fmt.Errorf("cluster %s uses AWS Batch, and the built-in builder is for Slurm: set ApiUrl to a ParallelCluster API of %s",
			deployed.Name, config.Version)
	}
	return nil
}

// Fleet implements builder.Builder.
func (b *Builder) Fleet(ctx context.Context, deployed *stack.Stack) (fleet.Status, error) {
	return fleet.New(b.cfg, b.options.Now).Status(ctx, deployed.Name)
}

// SetFleet implements builder.Builder.
func (b *Builder) SetFleet(ctx context.Context, deployed *stack.Stack, want fleet.Status) error {
	return fleet.New(b.cfg, b.options.Now).Set(ctx, deployed.Name, want)
}

func checkVersion(expected string) error {
	if expected != "" && expected != config.Version {
		return &builder.VersionError{
			Expected: expected, Actual: config.Version,
			Builder: "the built-in builder", Remedy: "set ApiUrl to a ParallelCluster API of " + expected,
		}
	}
	return nil
}
