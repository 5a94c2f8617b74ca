package lifecycle

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/stack"
	"clusterform/internal/builder"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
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

var errTooLate = diagnosis.Problem{
	Cause:  "Too little of ServiceTimeout was left to start the stack operation.",
	Advice: "Deploy again, with a higher ServiceTimeout if it is below 3600.",
}

// submitter is the Submitting phase. It starts the stack operation, and finds out whether one has started when the
// call got no answer, or was another invocation's.
type submitter struct {
	*request
	watcher *watcher
	copies  *copyTransaction
	// claimed is the Submission.Claimed that this invocation wrote, and staged what it has yet to submit under it.
	claimed time.Time
	staged  *intent
	// earlierDoubt is the record's InDoubt from before the claim.
	earlierDoubt time.Time
}

// claim records the intent to submit, which only one invocation at a time can do.
func (s *submitter) claim(ctx context.Context, next intent, submission records.Submission) (result, error) {
	if s.late() {
		return fail(errTooLate), nil
	}
	submission.Claimed, submission.Stamped = s.Clock.Now(), next.plan.Stamped
	earlierDoubt := s.record().InDoubt
	err := s.ledger.save(ctx, func(r *records.Request) {
		next.record(r)
		r.Submission, r.InDoubt = submission, submission.Claimed
	})
	if err == nil {
		s.claimed, s.staged, s.earlierDoubt, s.watcher.journal = submission.Claimed, &next, earlierDoubt, nil
	}
	return proceed, err
}

// submitFacts is all that the fate of a submission depends on, once it has been made.
type submitFacts struct {
	submission records.Submission
	// started says that the operation shows on the stack, and own that this invocation made the call.
	started, deleted, own, late bool
	unanswered                  int
	age, poll                   time.Duration
}

const actFailUnanswered action = "fail: no answer"

func decideSubmission(f submitFacts) action {
	var allowed time.Duration
	switch {
	case f.started:
		return actFollow
	case f.deleted:
		return actFailDeleted
	case f.submission.Confirmed:
		return actWait
	case f.own && !f.submission.Uncertain:
	case f.submission.Stamped:
		allowed = max(claimPolls*f.poll, minClaim)
	default:
		allowed = max(apiClaimPolls*f.poll, minAPIClaim)
	}
	switch {
	case f.age < allowed:
		return actWait
	case f.unanswered >= maxUnanswered || f.unanswered > 0 && f.late:
		return actFailUnanswered
	default:
		return actResubmit
	}
}

func (s *submitter) step(ctx context.Context) (result, error) {
	record := s.record()
	own := record.Submission.Claimed.Equal(s.claimed)
	if staged := s.staged; staged != nil {
		if s.staged = nil; own {
			return s.submit(ctx, *staged)
		}
	}
	found, err := s.account.stackOf(ctx, record.Target)
	if err != nil {
		return wait, err
	}
	facts := submitFacts{
		submission: record.Submission, own: own, late: s.late(), unanswered: len(record.Unanswered),
		age: s.Clock.Now().Sub(record.Submission.Claimed), poll: s.Poll,
	}
	if record.Target.New {
		facts.started = tags.RequestOf(found) == s.token()
	} else if facts.deleted = isDeleted(found); found != nil {
		if _, err := s.watcher.readEvents(ctx, found); unlessPermanent(err) != nil {
			return wait, err
		}
		_, facts.started = s.watcher.ownUpdate(found)
	}
	switch decideSubmission(facts) {
	case actFollow:
		s.started(found.ID, record.Target.New || record.Submission.Stamped)
		return proceed, nil
	case actFailDeleted:
		return s.failDeleted(), nil
	case actFailUnanswered:
		return fail(diagnosis.Problem{
			Cause:  diagnosis.Sentences("The stack operation was asked for and has not started. The last try ended with: " + record.Unanswered[facts.unanswered-1]),
			Advice: "Read the log of the ParallelCluster API's function, and deploy again.",
		}), nil
	case actResubmit:
		return proceed, s.withdrawClaim(ctx)
	default:
		return wait, nil
	}
}

func (s *submitter) submit(ctx context.Context, staged intent) (result, error) {
	s.config.release()
	call := ctx
	if s.is(customresource.Update) && staged.plan.Stamped {
		// A rollback that overtakes the update relies on this limit.
		var cancel context.CancelFunc
		call, cancel = context.WithTimeout(ctx, callWindow(s.Poll)*2/3-s.Clock.Now().Sub(s.claimed))
		defer cancel()
	}
	if err := s.copies.begin(call, staged); err != nil {
		return s.notStarted(err)
	}
	s.Log.InfoContext(ctx, "starting the stack operation", "create", staged.target.New)
	stackID, err := staged.plan.Submit(call)
	switch {
	case err == nil || stack.TokenAlreadyUsed(err):
		s.started(stackID, true)
		// A new stack is announced at once, for the sake of a Delete that is on its way.
		return result{wait: !staged.target.New}, nil
	case errors.Is(err, builder.ErrUncertain):
		s.logError(ctx, slog.LevelWarn, "no answer to the submission", err)
		s.ledger.note(func(r *records.Request) {
			r.Submission.Uncertain, r.Unanswered = true, append(r.Unanswered, s.redact(err.Error()))
		})
		return wait, nil
	case errors.As(err, new(builder.NotSentError)) || awserr.Code(err) == "Throttling":
		return s.notStarted(err)
	case !isPermanent(err):
		return wait, err
	}
	// A refusal can be the echo of this request's own success: the SDK repeats a call whose answer was lost.
	found, lookErr := s.account.stackOf(ctx, staged.target)
	switch {
	case unlessPermanent(lookErr) != nil:
		return wait, lookErr
	case found != nil && (staged.target.New || found.MovedSince(s.record().Submission.LastUpdated)):
		return wait, nil
	case stack.Unchanged(err):
		return finish(records.Verdict{}), nil
	default:
		return s.notStarted(err)
	}
}

// started records an operation that shows on the stack. certain says that it is this request's.
func (s *submitter) started(stackID string, certain bool) {
	s.ledger.note(func(r *records.Request) {
		if r.Submission.Seen = true; certain {
			r.Submission.Confirmed, r.InDoubt = true, time.Time{}
		}
		if stackID != "" {
			r.Target.StackID = stackID
		}
	})
}

// notStarted ends a claim that has certainly started nothing.
func (s *submitter) notStarted(err error) (result, error) {
	s.ledger.note(func(r *records.Request) { r.InDoubt = s.earlierDoubt })
	if isPermanent(err) {
		return fail(s.problem(err)), nil
	}
	return wait, err
}

// withdrawClaim returns the request to the Preparing phase.
func (r *request) withdrawClaim(ctx context.Context) error {
	return r.ledger.save(ctx, func(record *records.Request) {
		record.Submission = records.Submission{LastUpdated: record.Submission.LastUpdated, LastEvent: record.Submission.LastEvent}
	})
}
