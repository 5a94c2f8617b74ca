package diagnosis

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/stack"
)

// Doctor returns what is wrong with a stack, or what it is waiting for. It returns nothing for a healthy one.
func (c *Client) Doctor(ctx context.Context, s *stack.Stack) ([]Problem, error) {
	events, err := c.stacks.Events(ctx, s.ID, stack.Event.Starts)
	if err != nil {
		return nil, err
	}
	if s.Deleting() {
		return c.examineDelete(ctx, s)
	}
	var problems []Problem
	failure, failed := c.Failure(ctx, s, events)
	// Failed deletions in an update's clean-up leave the stack healthy, and resources behind.
	if failed || strings.Contains(string(s.Status), "ROLLBACK") || strings.HasSuffix(string(s.Status), "_FAILED") {
		problems = append(problems, failure)
	}
	switch {
	case s.Busy():
		problems = append(problems, c.Waiting(ctx, s))
	case s.Status == types.StackStatusUpdateRollbackFailed:
		problems = append(problems, c.RollbackFailure(ctx, s, events))
	case !s.Updatable():
		problems = append(problems, Problem{Cause: fmt.Sprintf("Stack %s is %s and cannot be updated.", s.Name, s.Status), Advice: Repair(s)})
	}
	return problems, nil
}

func (c *Client) examineDelete(ctx context.Context, s *stack.Stack) ([]Problem, error) {
	if s.Gone() {
		return nil, nil
	}
	holding, err := c.stacks.Resources(ctx, s.ID, func(r stack.Resource) bool { return r.Status == string(s.Status) })
	if err != nil {
		return nil, err
	}
	force := "`" + CLI(s, "delete") + " --force`"
	var problem Problem
	if s.Busy() {
		problem = c.Waiting(ctx, s)
	} else {
		problem = c.DeleteFailure(s, holding)
		problem.Advice = Sentences(problem.Advice, "Correct that and run `"+Command(s, "delete-stack")+"`, or run "+force)
	}
	additions, err := c.EditedRoles(ctx, s, holding)
	if c.skipped(ctx, err); len(additions) > 0 {
		return []Problem{Blocked(s, additions, "To have them removed, run "+force+"."), problem}, nil
	}
	return []Problem{problem}, nil
}
