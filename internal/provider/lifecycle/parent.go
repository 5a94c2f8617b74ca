package lifecycle

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/stack"
)

// parent is the stack that holds the resource. It is read once an invocation.
type parent struct {
	id     string
	stacks *stack.Client
	log    *slog.Logger

	tags map[string]string
	// root is the top-level stack, which is where a rollback shows and is continued. It is nil until read.
	root        *stack.Stack
	rollingBack bool
	// began and turned are when the operation that is being rolled back started, and when its rollback did.
	began, turned time.Time
}

func (p *parent) read(ctx context.Context) error {
	if p.root != nil {
		return nil
	}
	holder, err := p.stacks.Describe(ctx, p.id)
	if err != nil {
		return err
	}
	if holder == nil {
		id, _ := stack.ParseID(p.id)
		holder = &stack.Stack{ID: p.id, Name: id.Name}
	}
	root := holder
	if holder.RootID != "" {
		if root, err = p.stacks.Describe(ctx, holder.RootID); err != nil {
			return err
		} else if root == nil {
			root = holder
		}
	}
	if p.rollingBack = rollsBack(holder) || rollsBack(root); p.rollingBack {
		if err := p.readRollback(ctx, root); err != nil {
			return err
		}
	}
	p.tags, p.root = holder.Tags, root
	return nil
}

func rollsBack(s *stack.Stack) bool {
	return s.Busy() && strings.Contains(string(s.Status), "ROLLBACK")
}

func (p *parent) readRollback(ctx context.Context, root *stack.Stack) error {
	events, err := p.stacks.Events(ctx, root.ID, stack.Event.Starts)
	if isPermanent(err) {
		p.log.WarnContext(ctx, "cannot read the parent's events", "error", err)
		p.began = root.Changed()
	}
	if len(events) > 0 && events[0].Starts() {
		p.began = events[0].Time
	}
	if i := slices.IndexFunc(events, func(e stack.Event) bool { return e.Is(types.StackStatusUpdateRollbackInProgress) }); i >= 0 {
		p.turned = events[i].Time
	}
	return unlessPermanent(err)
}

// undoesAddition reports whether a Delete is the parent's undoing of the operation that added the resource, and when
// that began. It is in a rollback, and in the delete of a parent that was never created, as with OnFailure: DELETE.
func (p *parent) undoesAddition(ctx context.Context) (undoes bool, began time.Time, err error) {
	if err := p.read(ctx); err != nil || p.rollingBack || p.root.Status != types.StackStatusDeleteInProgress {
		return err == nil && p.rollingBack, p.began, err
	}
	events, err := p.stacks.Events(ctx, p.root.ID, func(e stack.Event) bool {
		return e.OfStack() && !strings.HasPrefix(e.Status, "DELETE_")
	})
	return len(events) > 0 && slices.ContainsFunc([]types.StackStatus{
		types.StackStatusCreateInProgress, types.StackStatusCreateFailed, types.StackStatusRollbackInProgress,
		types.StackStatusRollbackFailed, types.StackStatusRollbackComplete,
	}, events[0].Is), p.root.Created, err
}
