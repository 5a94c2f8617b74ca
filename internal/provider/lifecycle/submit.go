package lifecycle

import (
	"context"
	"errors"
	"time"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/builder"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/provider/copies"
	"clusterform/internal/provider/records"
)

// How long a submission that has left no trace gets to show one: a number of polls, and a time however short those are.
// An API is slow, and can work on long after it has timed out.
const (
	claimPolls, minClaim       = 6, 2 * time.Second
	apiClaimPolls, minAPIClaim = 18, 5 * time.Second
)

// maxUnanswered is how many submissions may get no answer and leave no trace.
const maxUnanswered = 4

// begin claims the submission, which only one invocation at a time can do, and keeps the first backups that it is given.
func (o *Operation) begin(ctx context.Context, target records.Target, plan *builder.Plan, backups []copies.Copy, submission records.Submission) error {
	if err := o.checkTime(); err != nil {
		return err
	}
	submission.Claimed = o.Clock.Now()
	err := o.commit(ctx, func(r *records.Request) {
		r.Target, r.Findings, r.Submission = target, recorded(plan.Findings), submission
		if r.Backups == nil {
			r.Backups = backups
		}
	})
	if err == nil {
		o.ownClaim, o.journal = submission.Claimed, nil
	}
	return err
}

// checkTime refuses to start what could not be seen to its end.
func (o *Operation) checkTime() error {
	if !o.late() {
		return nil
	}
	return diagnosis.Problem{
		Cause:  "Too little of ServiceTimeout was left to start the stack operation.",
		Advice: "Deploy again, with a higher ServiceTimeout if it is below 3600.",
	}
}

func (o *Operation) submit(ctx context.Context, plan *builder.Plan) error {
	o.Log.InfoContext(ctx, "starting the stack operation", "create", o.record.Target.New)
	stackID, err := plan.Submit(ctx)
	switch {
	case err == nil || stack.Repeated(err):
		o.note(ctx, func(r *records.Request) {
			if r.Submission.Confirmed = true; stackID != "" {
				r.Target.StackID = stackID
			}
		})
		// A new stack is announced at once, for the sake of a Delete that is on its way.
		if o.record.Target.New {
			return nil
		}
		return errWait
	case errors.Is(err, builder.ErrUncertain):
		instead := o.secrets.Hide(err.Error())
		o.Log.WarnContext(ctx, "no answer to the submission", "error", instead)
		o.note(ctx, func(r *records.Request) { r.Submission.Uncertain, r.Unanswered = true, append(r.Unanswered, instead) })
		return errWait
	case awserr.Transient(err) || ctx.Err() != nil:
		return err
	}
	// A refusal can be the echo of this request's own success: the SDK repeats a call whose answer was lost.
	s, lookErr := o.targetStack(ctx)
	switch {
	case lookErr != nil:
		return errors.Join(err, lookErr)
	case s != nil && (o.record.Target.New || s.MovedSince(o.record.Submission.LastUpdated)):
		return errWait
	case stack.Unchanged(err):
		return o.conclude(ctx, records.Verdict{})
	}
	return o.problem(err)
}

// targetStack returns the target's stack or, while its id is unknown, whichever has its name.
func (o *Operation) targetStack(ctx context.Context) (*stack.Stack, error) {
	if id := o.record.Target.StackID; id != "" {
		return o.describe(ctx, id)
	}
	region, name := o.record.Target.Identity.Place()
	return o.stacks(region).Describe(ctx, name)
}

// resubmit deals with a submission that has left no trace: it waits while that may still be on its way, then starts over.
func (o *Operation) resubmit(ctx context.Context) error {
	submission := o.record.Submission
	var allowed time.Duration
	switch {
	case submission.Confirmed:
		return errWait
	case o.outage.lasting():
		o.fail(ctx, o.outage.last)
		return nil
	case submission.Claimed.Equal(o.ownClaim) && !submission.Uncertain:
	case submission.Stamped:
		allowed = max(claimPolls*o.Poll, minClaim)
	default:
		allowed = max(apiClaimPolls*o.Poll, minAPIClaim)
	}
	if o.Clock.Now().Sub(submission.Claimed) < allowed {
		return errWait
	}
	if tries := len(o.record.Unanswered); tries >= maxUnanswered || tries > 0 && o.late() {
		return diagnosis.Problem{
			Cause:  diagnosis.Sentences("The stack operation was asked for and has not started. The last try ended with: " + o.record.Unanswered[tries-1]),
			Advice: "Read the log of the ParallelCluster API's function, and deploy again.",
		}
	}
	return o.withdrawClaim(ctx)
}

func (o *Operation) withdrawClaim(ctx context.Context) error {
	return o.commit(ctx, func(r *records.Request) { r.Submission = records.Submission{LastEvent: r.Submission.LastEvent} })
}
