// Package builtin builds a Slurm cluster's stack with Clusterform's own compiler.
package builtin

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"clusterform/internal/builder"
	"clusterform/internal/fleet"
	"clusterform/internal/stack"
)

// Options are what a Builder takes from its host.
type Options struct {
	Executable string
	Now        func() time.Time
}

// Builder implements builder.Builder.
type Builder struct{}

// New returns the builder of the config's region.
func New(aws.Config, Options) *Builder { return &Builder{} }

var errPending = errors.New("this builder is not finished")

// Accepts implements builder.Builder.
func (b *Builder) Accepts(context.Context, *stack.Stack) error { return errPending }

// PlanCreate implements builder.Builder.
func (b *Builder) PlanCreate(context.Context, builder.Request) (*builder.Plan, error) {
	return nil, errPending
}

// PlanUpdate implements builder.Builder.
func (b *Builder) PlanUpdate(context.Context, builder.Request, *stack.Stack) (*builder.Plan, error) {
	return nil, errPending
}

// Fleet implements builder.Builder.
func (b *Builder) Fleet(context.Context, *stack.Stack) (fleet.Status, error) {
	return fleet.Unknown, errPending
}

// SetFleet implements builder.Builder.
func (b *Builder) SetFleet(context.Context, *stack.Stack, fleet.Status) error { return errPending }
