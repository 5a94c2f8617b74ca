package lifecycle

import (
	"context"
	"errors"
	"strings"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/customresource"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/provider/records"
)

// conclude ends the stack's part of the request. The verdict is stored, so that a late repeat of the event does nothing new.
func (o *Operation) conclude(ctx context.Context, verdict records.Verdict) error {
	o.patience, o.outage = 0, outage{}
	if o.needsNoRecord() {
		o.record.Verdict = &verdict
		return nil
	}
	o.insist(ctx, func(r *records.Request) { r.Verdict = &verdict })
	return nil
}

func (o *Operation) fail(ctx context.Context, err error) {
	verdict := records.Verdict{Failure: o.problem(err)}
	if awserr.Transient(err) {
		verdict.Failure.Advice = "That fault outlasted many tries. Try again when it has passed."
	}
	_, repeatable := errors.AsType[mistake](err)
	if !o.loaded || repeatable && !o.file.Exists() {
		// With no record there is nothing to put back.
		o.record.Verdict, o.record.Settled = &verdict, true
		o.record.Reply = o.failedReply(verdict.Failure)
		return
	}
	_ = o.conclude(ctx, verdict)
}

// problem words an error for the reply.
func (o *Operation) problem(err error) diagnosis.Problem {
	if problem, worded := errors.AsType[diagnosis.Problem](err); worded {
		return problem
	}
	text := o.secrets.Hide(strings.ReplaceAll(err.Error(), "\n", "; "))
	return diagnosis.Problem{Cause: diagnosis.Sentences(text), Advice: diagnosis.Permission(text)}
}

func (o *Operation) failedReply(problem diagnosis.Problem) *customresource.Reply {
	return &customresource.Reply{Failed: true, PhysicalResourceID: o.failedID(), Reason: problem.Cause, Advice: problem.Advice}
}

// answer makes the reply of a request that is settled.
func (o *Operation) answer(ctx context.Context) error {
	verdict := o.record.Verdict
	reply := &customresource.Reply{PhysicalResourceID: o.event.PhysicalResourceID, Reason: verdict.Notice}
	switch {
	case verdict.Failure != diagnosis.Problem{}:
		reply = o.failedReply(verdict.Failure)
	case o.event.RequestType != customresource.Delete:
		reply.PhysicalResourceID = o.record.Target.StackID
		if err := o.addAttributes(ctx, reply); err != nil {
			return err
		}
	case reply.PhysicalResourceID == "":
		reply.PhysicalResourceID = nothingPrefix + o.token
	}
	o.note(ctx, func(r *records.Request) { r.Reply = reply })
	return nil
}

// shorten keeps a second cause from crowding out the commands that follow it in a reply.
func shorten(cause string) string { return diagnosis.Shorten(cause, 900) }
