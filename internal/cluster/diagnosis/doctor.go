package diagnosis

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/fleet"
)

// Report is the state of a cluster.
type Report struct {
	// Problems is empty for a healthy cluster.
	Problems []Problem
	// Notes are sentences about what is not wrong but worth knowing, or was not checked.
	Notes []string
	// HeadNode is an EC2 state. It and Fleet are empty where the cluster has none.
	HeadNode string
	Fleet    fleet.Status
}

// Note adds a note.
func (r *Report) Note(format string, args ...any) {
	r.Notes = append(r.Notes, Sentences(fmt.Sprintf(format, args...)))
}

// Doctor finds what is wrong with a cluster, or what it is waiting for.
func (c *Client) Doctor(ctx context.Context, s *stack.Stack) (report Report, err error) {
	report.Problems, err = c.examineStack(ctx, s)
	if err == nil && !creating(s) && !s.Deleting() {
		c.examineNodes(ctx, s, &report)
	}
	return report, err
}

// Parent returns why the latest operation of a cluster's parent stack failed, if it did.
func (c *Client) Parent(ctx context.Context, s *stack.Stack) ([]Problem, error) {
	if !unsuccessful(s) {
		return nil, nil
	}
	events, err := c.stacks.Events(ctx, s.ID, stack.Event.Starts)
	if err != nil {
		return nil, err
	}
	// A custom resource's reason has its own advice.
	failure, _ := c.Failure(ctx, s, events)
	problems := []Problem{{Cause: failure.Cause}}
	if s.Status != types.StackStatusUpdateRollbackFailed {
		return problems, nil
	}
	stuck := Problem{Cause: c.Status(s), Advice: "Correct that, then run `" + Command(s, "continue-update-rollback") + "`."}
	if first, found := c.firstFailed(ctx, stack.LatestRollback(events)); found && first.invalid == nil {
		stuck.Cause = "The rollback failed too. " + c.describe(s, first.Resource)
	}
	return append(problems, stuck), nil
}

func unsuccessful(s *stack.Stack) bool {
	return strings.Contains(string(s.Status), "ROLLBACK") || strings.HasSuffix(string(s.Status), "_FAILED")
}

func (c *Client) examineStack(ctx context.Context, s *stack.Stack) ([]Problem, error) {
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
	if failed || unsuccessful(s) {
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
