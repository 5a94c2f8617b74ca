package clusterapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/fleet"
)

// The states of an AWS Batch compute environment.
const (
	enabled  = "ENABLED"
	disabled = "DISABLED"
)

// Fleet implements builder.Builder. The API says UNKNOWN unless the stack is at rest or UPDATE_IN_PROGRESS.
func (b *Builder) Fleet(ctx context.Context, deployed *stack.Stack) (fleet.Status, error) {
	answer, err := b.api.ask(ctx, call{method: http.MethodGet, path: fleetPath(deployed)})
	if err != nil {
		return fleet.Unknown, fmt.Errorf("read the fleet's status: %w", err)
	}
	switch status := answer.body.Get("status").Scalar(); status {
	case enabled:
		return fleet.Running, nil
	case disabled:
		return fleet.Stopped, nil
	default:
		return cmp.Or(fleet.Status(status), fleet.Unknown), nil
	}
}

// SetFleet implements builder.Builder. The API refuses unless the stack is at rest. The error is transient while it is busy.
func (b *Builder) SetFleet(ctx context.Context, deployed *stack.Stack, want fleet.Status) error {
	if current, err := b.Fleet(ctx, deployed); err != nil || current.InOrMovingTo(want) {
		return err
	}
	status := string(fleet.Request(want))
	if isBatch(deployed) {
		status = map[fleet.Status]string{fleet.Running: enabled, fleet.Stopped: disabled}[want]
	}
	_, err := b.api.ask(ctx, call{method: http.MethodPatch, path: fleetPath(deployed), body: map[string]string{"status": status}})
	if err == nil {
		return nil
	}
	// The API refuses a request that lost a race, which a duplicate of this one may have won.
	if current, readErr := b.Fleet(ctx, deployed); readErr == nil && current.InOrMovingTo(want) {
		return nil
	}
	err = fmt.Errorf("set the fleet's status to %s: %w", status, err)
	// The stack may have come to rest since the refusal, or left it since the caller looked.
	now, describeErr := stack.New(b.cfg).Describe(ctx, deployed.ID)
	if deployed.Busy() || awserr.Transient(describeErr) || now != nil && now.Busy() {
		return fmt.Errorf("%w: %w", awserr.ErrTransient, err)
	}
	return err
}

func fleetPath(deployed *stack.Stack) string { return "clusters/" + deployed.Name + "/computefleet" }

func isBatch(deployed *stack.Stack) bool { return deployed.Parameters["Scheduler"] == "awsbatch" }
