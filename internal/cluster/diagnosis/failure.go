package diagnosis

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/stack"
	"clusterform/internal/clock"
)

// Failure gives the first real cause among an operation's events. It reports false if no resource failed.
func (c *Client) Failure(ctx context.Context, s *stack.Stack, events []stack.Event) (Problem, bool) {
	forward := events
	if i := slices.IndexFunc(events, startsRollback); i >= 0 {
		forward = events[:i]
	}
	cause, found := c.firstCause(ctx, forward)
	if !found {
		return Problem{Cause: c.outcome(s, events), Advice: "See its events: " + eventsCommand(s)}, false
	}
	return Problem{Cause: c.describe(s, cause), Advice: c.advise(ctx, s, cause, events[0].Time)}, true
}

// outcome falls back on what the stack said when it gave up, which its later statuses no longer do.
func (c *Client) outcome(s *stack.Stack, events []stack.Event) string {
	explained := *s
	if i := slices.IndexFunc(events, startsRollback); i >= 0 && s.Reason == "" {
		explained.Reason = events[i].Reason
	}
	return c.Status(&explained)
}

// RollbackFailure explains UPDATE_ROLLBACK_FAILED from the events of the update.
func (c *Client) RollbackFailure(ctx context.Context, s *stack.Stack, events []stack.Event) Problem {
	latest := 0
	for i, event := range events {
		if startsRollback(event) {
			latest = i
		}
	}
	problem := Problem{Cause: c.Status(s), Advice: rollbackAdvice(s)}
	if cause, found := c.firstCause(ctx, events[latest:]); found {
		problem.Cause = "Stack " + s.Name + " is UPDATE_ROLLBACK_FAILED. " + c.describe(s, cause)
		problem.Advice = Sentences(problem.Advice, Permission(cause.Reason), c.quoteFor(ctx, s, cause, events[latest].Time))
	}
	return problem
}

// DeleteFailure explains DELETE_FAILED from the resources that failed.
func (c *Client) DeleteFailure(s *stack.Stack, failed []stack.Resource) Problem {
	if len(failed) == 0 {
		return Problem{Cause: c.Status(s), Advice: "See its events: " + eventsCommand(s)}
	}
	problem := Problem{Cause: c.describe(s, failed[0]), Advice: Permission(failed[0].Reason)}
	if len(failed) > 1 {
		problem.Cause = Sentences(problem.Cause, "Also not deleted: "+Names(s, failed[1:]))
	}
	return problem
}

// firstCause skips cancellations, and looks inside a nested stack for why that failed.
func (c *Client) firstCause(ctx context.Context, events []stack.Event) (cause stack.Resource, found bool) {
	for _, event := range events {
		if !event.Failed() || event.OfStack() || cancelled(event.Reason) {
			continue
		}
		if !event.Nested() {
			return event.Resource, true
		}
		if inner, found := c.firstCause(ctx, c.nestedEvents(ctx, event, events[0].Time)); found {
			return inner, true
		}
		return event.Resource, true
	}
	return cause, false
}

// nestedEvents returns those of a nested stack's last attempt before it was reported as failed.
func (c *Client) nestedEvents(ctx context.Context, failure stack.Event, since time.Time) []stack.Event {
	ctx, cancel := clock.Share(ctx, lookupTime)
	defer cancel()
	events, err := c.stacks.Events(ctx, failure.PhysicalID, func(e stack.Event) bool {
		return e.Time.Before(since) || e.Starts() && !e.Time.After(failure.Time) && !e.Is(types.StackStatusDeleteInProgress)
	})
	c.skipped(ctx, err)
	return slices.DeleteFunc(events, func(e stack.Event) bool { return e.Time.Before(since) })
}

func startsRollback(e stack.Event) bool {
	return e.Is(types.StackStatusRollbackInProgress) || e.Is(types.StackStatusUpdateRollbackInProgress)
}

// cancelled recognises a resource that failed only because another did.
func cancelled(reason string) bool {
	reason = strings.TrimSuffix(strings.TrimSpace(reason), ".")
	return strings.HasPrefix(reason, "Resource ") && strings.HasSuffix(reason, " cancelled")
}
