package lifecycle

import (
	"context"
	"fmt"
	"log/slog"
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
	r := o.request
	if o.Reply() != nil {
		return
	}
	problem := diagnosis.Problem{Cause: why}
	err := parallel.Do(func() error { problem = o.unfinished(ctx, why); return nil })
	r.logError(ctx, slog.LevelError, "diagnosis failed", err)
	problem = o.withLastError(problem)
	if !r.ledger.known && !r.ledger.resumed {
		// This invocation has done nothing, and what any other has is left to the parent's next request.
		r.ledger.detach()
	}
	// A new stack is deleted next, so its copies go at once. An update must first be seen to its end.
	phase := o.phase()
	updating := (phase == Submitting || phase == Watching) && !r.record().Target.New
	if phase != Loading && r.record().Verdict == nil && !updating {
		o.conclude(records.Verdict{Failure: problem})
		r.ledger.flush(ctx)
		o.Step(ctx)
	}
	if o.Reply() == nil {
		r.ledger.note(func(record *records.Request) { record.Reply = r.failedReply(problem) })
		// The write can lose to another invocation's, whose reply then stands.
		if r.ledger.flush(ctx); r.ledger.conflicted() && r.ledger.load(ctx) == nil {
			r.ledger.flush(ctx)
		}
	}
}

// withLastError adds the error that kept a request from getting on.
func (o *Operation) withLastError(problem diagnosis.Problem) diagnosis.Problem {
	if o.backoff.last == nil {
		return problem
	}
	if last := o.request.problem(o.backoff.last); !strings.Contains(problem.Error(), strings.TrimSuffix(last.Cause, ".")) {
		problem.Advice = diagnosis.Sentences("The last error was: "+shorten(last.Cause), last.Advice, problem.Advice)
	}
	return problem
}

// Unfinished says what is left to do of a request that has been answered.
func (o *Operation) Unfinished() string {
	if o.phase() != Settling {
		return "its stack operation has not ended, so the copies may be wrong and the compute fleet may still be stopped"
	}
	var tasks []string
	for _, t := range o.settler.remaining() {
		tasks = append(tasks, string(t))
	}
	return strings.Join(tasks, ", and ")
}

// unfinished says where the request stands, and cancels its update if that is still running.
func (o *Operation) unfinished(ctx context.Context, why string) diagnosis.Problem {
	r, phase := o.request, o.phase()
	s := r.waitingFor
	switch verdict := r.record().Verdict; {
	case verdict != nil && verdict.Failed() && phase == Settling:
		return diagnosis.Problem{Cause: verdict.Failure.Cause, Advice: diagnosis.Sentences(verdict.Failure.Advice, "For now, "+o.Unfinished())}
	case verdict != nil && verdict.Failed():
		return verdict.Failure
	case phase == Settling:
		return diagnosis.Problem{
			Cause:  diagnosis.Sentences(why, "The cluster has the new config, but "+o.Unfinished()),
			Advice: "Clusterform goes on with that for two hours. Deploy again.",
		}
	case phase == RollingBack && s == nil:
		return diagnosis.Problem{Cause: why + " The rollback could not find out what its update has changed."}
	case phase == Deleting && s.Gone():
		return diagnosis.Problem{Cause: why + " The cluster's stack, compute nodes or copies may remain.", Advice: "Delete again."}
	case s == nil || verdict != nil:
		return diagnosis.Problem{Cause: why, Advice: "Deploy again."}
	}
	if problem, found := o.watcher.unfinished(ctx, why); found {
		return problem
	}
	problem := r.diagnosis(s.Region()).Waiting(ctx, s)
	problem.Cause = diagnosis.Sentences(problem.Cause, why)
	if r.is(customresource.Delete) {
		problem.Advice = diagnosis.Sentences(problem.Advice, fmt.Sprintf("`%s` shows how it goes on. Delete again when the stack is at rest.",
			diagnosis.CLI(s, "doctor")))
	}
	return problem
}

// unfinished reports false if the request's own operation has nothing to say.
func (w *watcher) unfinished(ctx context.Context, why string) (diagnosis.Problem, bool) {
	s := w.waitingFor
	switch {
	case w.journal == nil:
		return diagnosis.Problem{}, false
	case w.record().Target.New:
		return w.diagnosis(s.Region()).Failure(ctx, s, w.journal.Events)
	}
	own, started := w.ownUpdate(s)
	if !started {
		return diagnosis.Problem{}, false
	}
	return w.unfinishedUpdate(ctx, why, s, own), true
}

func (w *watcher) unfinishedUpdate(ctx context.Context, why string, s *stack.Stack, own stack.Operation) diagnosis.Problem {
	doctor := w.diagnosis(s.Region())
	switch progressOf(false, own.Status) {
	case succeeded, cleaning:
		return diagnosis.Problem{Cause: why + " The update has been applied.", Advice: "Deploy again."}
	case running:
		cause := w.record().Cancelled
		if cause.Cause == "" {
			cause = doctor.Waiting(ctx, s)
			cause.Cause = diagnosis.Sentences(cause.Cause, why)
		}
		if err := w.cancel(ctx, s, cause); err != nil {
			cause.Advice = diagnosis.Sentences("The update is still running: could not "+w.problem(err).Error(),
				"Run `"+diagnosis.Command(s, "cancel-update-stack")+"`", cause.Advice)
			return cause
		}
		own.Status = types.StackStatusUpdateRollbackInProgress
	}
	problem := w.updateFailure(ctx, s, own)
	if pending := doctor.Pending(ctx, s); len(pending) > 0 && w.record().Cancelled.Cause == "" {
		problem.Advice = diagnosis.Sentences("In progress: "+diagnosis.Names(s, pending), problem.Advice)
	}
	return problem
}
