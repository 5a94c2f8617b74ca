package lifecycle

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/parallel"
	"clusterform/internal/provider/records"
)

// settler is the Settling phase, which makes the copies, the records and the fleet agree with the verdict. Its state is
// how far this invocation has come. Another starts from the top.
type settler struct {
	*request
	copies  *copyTransaction
	fleet   *fleetKeeper
	deleter *deleter

	done map[task]bool
	// errors are the tasks that failed for good, and notices what the others have to tell.
	errors, notices []string
	// lateFailure needs someone's attention, and came too late for the reply.
	lateFailure *customresource.Reply
}

// task is one thing to settle. Its text says what remains while it is not done.
type task string

const (
	taskCommit  task = "its copies and its record are not confirmed"
	taskPutBack task = "the copies are not put back"
	taskPolicy  task = "the stack policy is not put back"
	taskFleet   task = "the compute fleet may still be stopped"
	taskGiveUp  task = "the cluster that it added is not removed"
)

// decideTasks lists what follows a verdict. discards says that no Delete will come for a stack that the request created.
func decideTasks(requestType string, r *records.Request, discards bool) (tasks []task) {
	verdict, target := r.Verdict, r.Target
	if requestType == customresource.Delete || verdict.RestoredID != "" || target.Identity == "" {
		return nil
	}
	// A reply that has come before the verdict is FAILED, and the parent's next request decides what the cluster is to be.
	failed := verdict.Failed() || r.Reply != nil
	removes := failed && (discards || verdict.Abandoned)
	switch {
	case !failed:
		tasks = append(tasks, taskCommit)
	case removes || verdict.Failed() && !verdict.Applied:
		tasks = append(tasks, taskPutBack)
	}
	if !target.New {
		tasks = append(tasks, taskPolicy, taskFleet)
	}
	if removes || failed && target.Adopted {
		tasks = append(tasks, taskGiveUp)
	}
	return tasks
}

// remaining returns the tasks that this invocation has not ended.
func (s *settler) remaining() (tasks []task) {
	for _, t := range decideTasks(s.event.RequestType, s.record(), s.discards()) {
		if !s.done[t] {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// step tries every task. One's failure stops no other, and turns a success into a failure.
func (s *settler) step(ctx context.Context) (result, error) {
	if s.done == nil {
		s.done = map[task]bool{}
	}
	var transient error
	for _, t := range s.remaining() {
		var done bool
		err := parallel.Do(func() (err error) { done, err = s.run(ctx, t); return err })
		if isPermanent(err) && ctx.Err() == nil {
			s.logError(ctx, slog.LevelError, "left undone", err)
			s.errors, done, err = append(s.errors, shorten(s.problem(err).Error())), true, nil
		}
		s.done[t], transient = done && err == nil, cmp.Or(transient, err)
	}
	verdict := *s.record().Verdict
	switch {
	case s.errors != nil && !verdict.Failed():
		// The failure is stored before a new cluster is removed for it.
		verdict.Failure.Cause = "The cluster has the new config, but: " + diagnosis.Sentences(s.errors...)
		verdict.Applied, verdict.Changed, s.errors = true, true, nil
		return finish(verdict), nil
	case len(s.remaining()) > 0:
		return wait, transient
	}
	s.close(verdict)
	return proceed, nil
}

func (s *settler) close(verdict records.Verdict) {
	if !verdict.Failed() {
		verdict.Notice = diagnosis.Sentences(append([]string{verdict.Notice, s.record().Notice}, s.notices...)...)
	} else if also := diagnosis.Sentences(append(s.errors, s.notices...)...); also != "" {
		verdict.Failure.Advice = diagnosis.Sentences("Also: "+also, verdict.Failure.Advice)
	}
	verdict.Changed = verdict.Changed || s.errors != nil
	stuck := statusOf(s.waitingFor) == types.StackStatusUpdateRollbackFailed
	if s.record().Reply != nil && (s.errors != nil || s.notices != nil || verdict.Applied || stuck) {
		s.lateFailure = s.failedReply(cmp.Or(verdict.Failure, diagnosis.Problem{Cause: verdict.Notice}))
	}
	s.ledger.note(func(r *records.Request) { r.Verdict, r.Settled = &verdict, true })
}

func (s *settler) run(ctx context.Context, t task) (done bool, err error) {
	record := s.record()
	switch t {
	case taskCommit:
		return true, s.commit(ctx)
	case taskPutBack:
		return true, s.copies.putBack(ctx, record.Backups, record.Target, s.token())
	case taskGiveUp:
		return s.deleter.giveUp(ctx, record.Target, record.Submission)
	}
	at, err := s.locate.byID(ctx, record.Target.StackID)
	if err := cmp.Or(err, at.unreadable); err != nil {
		return false, err
	}
	if t == taskPolicy {
		return s.duties.restorePolicy(ctx, at)
	}
	done, notice, err := s.fleet.restart(ctx, at)
	if err == nil {
		s.notify(notice)
	}
	return done, err
}

func (s *settler) notify(notice string) {
	if notice != "" && !slices.Contains(s.notices, notice) {
		s.notices = append(s.notices, notice)
	}
}
