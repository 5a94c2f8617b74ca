package lifecycle

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/stack"
)

// parent is the stack that holds the resource.
type parent struct {
	tags map[string]string
	// root is the top-level stack, which is where a rollback shows and is continued.
	root        *stack.Stack
	rollingBack bool
}

// readParent calls AWS once an invocation.
func (o *Operation) readParent(ctx context.Context, stacks *stack.Client) error {
	if o.parent != nil {
		return nil
	}
	holder, err := stacks.Describe(ctx, o.event.StackID)
	if err != nil {
		return err
	}
	if holder == nil {
		id, _ := stack.ParseID(o.event.StackID)
		holder = &stack.Stack{ID: o.event.StackID, Name: id.Name}
	}
	found := &parent{tags: holder.Tags, root: holder, rollingBack: rollsBack(holder)}
	if holder.RootID != "" {
		root, err := stacks.Describe(ctx, holder.RootID)
		if err != nil {
			return err
		}
		if root != nil {
			found.root, found.rollingBack = root, found.rollingBack || rollsBack(root)
		}
	}
	o.parent = found
	return nil
}

func rollsBack(s *stack.Stack) bool {
	return s.Busy() && strings.Contains(string(s.Status), "ROLLBACK")
}

// home is the client for the parent's region, which is always the function's.
func (o *Operation) home() *stack.Client { return o.stacks(o.AWS.Region) }

// parentBegan returns when the root's latest operation began, or zero.
func (o *Operation) parentBegan(ctx context.Context) (time.Time, error) {
	events, err := o.home().Events(ctx, o.parent.root.ID, stack.Event.Starts)
	if len(events) == 0 || !events[0].Starts() {
		return time.Time{}, err
	}
	return events[0].Time, nil
}

// parentUndoes reports whether a Delete is the parent's undoing of the operation that added the resource: a rollback,
// or the delete of a parent that was never created, which is what OnFailure: DELETE does in place of one.
func (o *Operation) parentUndoes(ctx context.Context) (bool, error) {
	if err := o.readParent(ctx, o.home()); err != nil || o.parent.rollingBack {
		return err == nil, err
	}
	if o.parent.root.Status != types.StackStatusDeleteInProgress {
		return false, nil
	}
	events, err := o.home().Events(ctx, o.parent.root.ID, func(e stack.Event) bool {
		return e.OfStack() && !strings.HasPrefix(e.Status, "DELETE_")
	})
	if len(events) == 0 {
		return false, err
	}
	return slices.ContainsFunc([]types.StackStatus{
		types.StackStatusCreateInProgress, types.StackStatusCreateFailed, types.StackStatusRollbackInProgress,
		types.StackStatusRollbackFailed, types.StackStatusRollbackComplete,
	}, events[0].Is), nil
}
