package lifecycle

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/parallel"
	"clusterform/internal/provider/records"
)

// Expire makes the reply now, because the request cannot be seen to its end for the reason given. A rollback, the
// copies and the fleet are still looked after by further steps.
func (o *Operation) Expire(ctx context.Context, why string) {
	if o.record.Reply != nil {
		return
	}
	problem := diagnosis.Problem{Cause: why}
	if err := parallel.Do(func() error { problem = o.unfinished(ctx, why); return nil }); err != nil {
		o.Log.ErrorContext(ctx, "diagnosis failed", "error", o.secrets.Hide(err.Error()))
	}
	if o.outage.last != nil {
		if fault := o.problem(o.outage.last); !strings.Contains(problem.Error(), strings.TrimSuffix(fault.Cause, ".")) {
			problem.Advice = diagnosis.Sentences("The last error was: "+shorten(fault.Cause), fault.Advice, problem.Advice)
		}
	}
	if !o.loaded {
		o.record.Reply = o.failedReply(problem)
		return
	}
	// A new stack is deleted next, so its copies go at once. An update must first be seen to its end.
	if o.record.Verdict == nil && (!o.submitted() || o.record.Target.New) {
		_ = o.conclude(ctx, records.Verdict{Failure: problem})
		o.Step(ctx)
	}
	// The first write can lose to another invocation's, which may or may not have held a reply.
	for range 2 {
		if o.record.Reply == nil {
			o.insist(ctx, func(r *records.Request) { r.Reply = o.failedReply(problem) })
		}
	}
	if o.record.Reply == nil {
		o.record.Reply = o.failedReply(problem)
	}
}

// unfinished says where the request stands, and cancels its update if that is still running.
func (o *Operation) unfinished(ctx context.Context, why string) diagnosis.Problem {
	s := o.watched
	switch verdict := o.record.Verdict; {
	case verdict != nil && verdict.Failure != diagnosis.Problem{}:
		return verdict.Failure
	case verdict != nil:
		return diagnosis.Problem{Cause: why + " The stack operation succeeded, but what follows it did not end.", Advice: "Deploy again."}
	case s.Gone() && o.event.RequestType == customresource.Delete && o.deletion != nil:
		return diagnosis.Problem{Cause: why + " The cluster's stack, compute nodes or copies may remain.", Advice: "Delete again."}
	case s == nil:
		return diagnosis.Problem{Cause: why, Advice: "Deploy again."}
	}
	doctor := o.diagnosis(s.Region())
	if o.journal != nil && o.record.Target.New {
		if problem, found := doctor.Failure(ctx, s, o.journal.Events); found {
			return problem
		}
	} else if o.journal != nil {
		if own, started := o.ownUpdate(s); started {
			return o.unfinishedUpdate(ctx, why, own)
		}
	}
	problem := doctor.Waiting(ctx, s)
	problem.Cause = diagnosis.Sentences(problem.Cause, why)
	if o.event.RequestType == customresource.Delete {
		problem.Advice = diagnosis.Sentences(problem.Advice, fmt.Sprintf("`clusterform doctor %s --region %s` shows how it goes on. "+
			"Delete again when the stack is at rest.", s.Name, s.Region()))
	}
	return problem
}

func (o *Operation) unfinishedUpdate(ctx context.Context, why string, own stack.Operation) diagnosis.Problem {
	s := o.watched
	if judge(false, own.Status) == running {
		cause := o.record.Cancelled
		if cause == (diagnosis.Problem{}) {
			cause = o.diagnosis(s.Region()).Waiting(ctx, s)
			cause.Cause = diagnosis.Sentences(cause.Cause, why)
		}
		if err := o.cancel(ctx, s, cause); err != nil {
			cause.Advice = diagnosis.Sentences("The update is still running: could not "+o.problem(err).Error(),
				"Run `"+diagnosis.Command(s, "cancel-update-stack")+"`", cause.Advice)
			return cause
		}
		own.Status = types.StackStatusUpdateRollbackInProgress
	}
	if progress := judge(false, own.Status); progress == succeeded || progress == cleaning {
		return diagnosis.Problem{Cause: why + " The update has been applied.", Advice: "Deploy again."}
	}
	problem := o.updateFailure(ctx, s, own)
	if pending := o.diagnosis(s.Region()).Pending(ctx, s); len(pending) > 0 && o.record.Cancelled == (diagnosis.Problem{}) {
		problem.Advice = diagnosis.Sentences("In progress: "+diagnosis.Names(s, pending), problem.Advice)
	}
	return problem
}
