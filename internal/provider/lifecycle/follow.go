package lifecycle

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/provider/records"
)

// follow watches the request's own stack operation to its end.
func (o *Operation) follow(ctx context.Context) error {
	s, err := o.targetStack(ctx)
	switch {
	case err != nil:
		return err
	case o.record.Target.New:
		return o.followCreate(ctx, s)
	case s == nil:
		return o.deletedUnder()
	default:
		return o.followUpdate(ctx, s)
	}
}

func (o *Operation) followCreate(ctx context.Context, s *stack.Stack) error {
	if o.record.Target.StackID == "" {
		if tags.RequestOf(s) != o.token {
			return o.resubmit(ctx)
		}
		o.note(ctx, func(r *records.Request) { r.Target.StackID, r.Submission.Confirmed = s.ID, true })
		return nil
	}
	if s == nil {
		return errWait
	}
	o.watched = s
	if overtaken, err := o.announce(ctx); err != nil {
		return err
	} else if overtaken {
		return o.conclude(ctx, records.Verdict{Failure: errDeletedMeanwhile, Abandoned: true})
	}
	_, err := o.readEvents(ctx, s)
	switch judge(true, s.Status) {
	case succeeded:
		return o.conclude(ctx, records.Verdict{})
	case deleted:
		return o.deletedUnder()
	case failed:
		if awserr.Transient(err) && o.patient() {
			return err
		}
		problem, _ := o.diagnosis(s.Region()).Failure(ctx, s, o.journal.Events)
		return problem
	default:
		return errWait
	}
}

func (o *Operation) followUpdate(ctx context.Context, s *stack.Stack) error {
	o.watched = s
	quiet, err := o.readEvents(ctx, s)
	if awserr.Transient(err) && !s.Busy() && o.patient() {
		return err
	}
	own, started := o.ownUpdate(s)
	switch {
	case !started && judge(false, s.Status) == deleted:
		return o.deletedUnder()
	case !started:
		return o.resubmit(ctx)
	}
	switch judge(false, own.Status) {
	case running:
		return o.superviseUpdate(ctx, s, quiet)
	case cleaning:
		if o.patient() {
			return errWait
		}
		fallthrough
	case succeeded:
		// Nothing shows that this update was the request's. Planning again does: it finds no change if so.
		if submission := o.record.Submission; !submission.Confirmed && !submission.Stamped {
			return o.withdrawClaim(ctx)
		}
		return o.conclude(ctx, records.Verdict{})
	case rollingBack:
		return errWait
	case deleted:
		return o.deletedUnder()
	case rollbackFailed:
		if !o.record.ContinuedRollback && !own.Superseded {
			if err := o.continueRollback(ctx, s); awserr.Transient(err) || o.record.ContinuedRollback {
				return err
			}
		}
	}
	return o.updateFailure(ctx, s, own)
}

// ownUpdate picks the request's update out of the stack's history. Until it has started, the stack's status is an older
// operation's; once another has, it is a newer one's.
func (o *Operation) ownUpdate(s *stack.Stack) (own stack.Operation, started bool) {
	submission := o.record.Submission
	moved := !s.Updated.Equal(submission.LastUpdated)
	own = stack.FindOperation(o.journal.Events, func(start stack.Event) bool {
		return start.Is(types.StackStatusUpdateInProgress) && (start.Token == o.token || moved && !submission.Stamped)
	})
	if moved && !own.Superseded || own.Superseded && judge(false, own.Status) == running {
		own.Status = s.Status
	}
	return own, own.Events != nil || moved && (submission.Confirmed || !submission.Stamped)
}

// readEvents logs the new events of the request's operation, and reports whether there were none.
func (o *Operation) readEvents(ctx context.Context, s *stack.Stack) (quiet bool, err error) {
	if o.journal == nil {
		o.journal = o.stacks(s.Region()).Journal(s.ID, o.record.Submission.LastEvent)
	}
	fresh, err := o.journal.Refresh(ctx)
	if err != nil {
		o.Log.WarnContext(ctx, "cannot read the stack's events", "error", err)
	}
	logged := slices.IndexFunc(fresh, func(e stack.Event) bool { return e.ID == o.record.Logged })
	for _, event := range fresh[logged+1:] {
		o.logEvent(ctx, event)
		o.record.Logged = event.ID
	}
	return len(fresh) == 0, err
}

func (o *Operation) logEvent(ctx context.Context, e stack.Event) {
	o.Log.InfoContext(ctx, "stack event", "resource", e.LogicalID, "type", e.Type, "status", e.Status, "reason", o.secrets.Hide(e.Reason))
}

// superviseUpdate cancels a running update that cannot succeed, or not in time.
func (o *Operation) superviseUpdate(ctx context.Context, s *stack.Stack, quiet bool) error {
	why := o.record.Cancelled
	switch {
	case why != diagnosis.Problem{}:
	case o.late():
		why = o.diagnosis(s.Region()).Waiting(ctx, s)
		why.Cause += " ServiceTimeout was about to run out."
	case quiet:
		var stuck bool
		if why, stuck = o.diagnosis(s.Region()).StuckOnLogins(ctx, s); !stuck {
			return errWait
		}
	default:
		return errWait
	}
	if err := o.cancel(ctx, s, why); err != nil {
		return err
	}
	return errWait
}

func (o *Operation) cancel(ctx context.Context, s *stack.Stack, why diagnosis.Problem) error {
	if o.record.Cancelled != why {
		o.note(ctx, func(r *records.Request) { r.Cancelled = why })
	}
	o.Log.WarnContext(ctx, "cancelling the update", "stack", s.Name, "why", why.Cause)
	return o.stacks(s.Region()).CancelUpdate(ctx, s.ID, o.token+"-cancel")
}

// updateFailure starts with why the update failed or was cancelled, and goes on with what became of its rollback.
func (o *Operation) updateFailure(ctx context.Context, s *stack.Stack, own stack.Operation) diagnosis.Problem {
	doctor, ended := o.diagnosis(s.Region()), *s
	ended.Status = own.Status
	// A resource can fail by itself before the cancellation takes effect.
	problem, found := doctor.Failure(ctx, &ended, own.Events)
	if cancelled := o.record.Cancelled; !found && cancelled.Cause != "" {
		problem = diagnosis.Problem{Cause: cancelled.Cause + " The update was cancelled.", Advice: cancelled.Advice}
	}
	switch judge(false, own.Status) {
	case rollbackFailed:
		rollback := doctor.RollbackFailure(ctx, &ended, own.Events)
		problem.Advice = diagnosis.Sentences("The rollback failed too.", shorten(rollback.Cause), rollback.Advice, problem.Advice)
	case rollingBack:
		problem.Advice = diagnosis.Sentences("The cluster is still rolling back, which can take an hour. "+
			"Its copies and its fleet are restored when that ends.", problem.Advice)
	default:
		if !ended.Updatable() {
			problem.Advice = diagnosis.Sentences(problem.Advice, fmt.Sprintf("Stack %s is %s.", s.Name, ended.Status), diagnosis.Repair(&ended))
		}
	}
	return problem
}

func (o *Operation) deletedUnder() error {
	_, name := o.record.Target.Identity.Place()
	return diagnosis.Problem{
		Cause:  fmt.Sprintf("Stack %s was deleted while this request was working on it.", name),
		Advice: "If that was not meant, deploy again to create a new cluster.",
	}
}
