// Package clusterapi has the user's own ParallelCluster API build a cluster's stack.
package clusterapi

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"

	"clusterform/internal/builder"
	"clusterform/internal/fleet"
	"clusterform/internal/stack"
)

// Builder implements builder.Builder.
type Builder struct{}

// New returns the builder of the config's region.
func New(aws.Config, string, string) (*Builder, error) { return &Builder{}, nil }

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
