package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"clusterform/internal/aws/stack"
	"clusterform/internal/check/update"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/document"
	"clusterform/internal/provider/records"
)

// rollback is the RollingBack phase. It stops the update that the parent undoes from starting anything more, and finds
// out what that has done.
type rollback struct {
	*request
	copies  *copyTransaction
	deleter *deleter
}

// rollbackFacts is all that the course of a rollback depends on.
type rollbackFacts struct {
	// update is the one being undone, record its request's record, and target the stack that it acted on.
	update records.Update
	record records.Request
	target *stack.Stack
	// complete says that the rollback returns to the properties that this update started from.
	complete bool
	// owned says that the resource's cluster still stands, and is still its own.
	owned           bool
	overtaken, late bool
	now             time.Time
	window          time.Duration
}

const (
	actUndoReplacement action = "return to the former cluster"
	actUndoCopies      action = "restore the copies"
	actUndoUpdate      action = "restore the config"
)

func decideRollback(f rollbackFacts) action {
	verdict, pending := f.record.Verdict, f.mayStillStart()
	certain := f.record.InDoubt.IsZero() || !pending && !f.started()
	// Another attempt at the same request may have changed more than the last one did.
	restored := f.record.Settled && verdict.Failed() && !verdict.Changed && certain && f.update.Request == requestOf(f.update.Request)
	switch {
	case f.overtaken:
		return actFailOvertaken
	case f.update.Reach == records.Nothing || restored && f.complete:
		return actLeave
	case pending && f.late:
		return actFailLate
	case pending:
		return actWait
	case f.update.Reach == records.Replacement:
		return actUndoReplacement
	case !f.owned:
		return actLeave
	case f.update.Reach == records.Copies && f.complete:
		return actUndoCopies
	default:
		return actUndoUpdate
	}
}

// mayStillStart reports a submission that has left no trace on its stack, and may yet.
func (f rollbackFacts) mayStillStart() bool {
	claimed := f.record.InDoubt
	if f.record.Verdict == nil && claimed.IsZero() {
		claimed = f.record.Submission.Claimed
	}
	return !f.started() && f.now.Sub(claimed) < f.window
}

func (f rollbackFacts) started() bool {
	if f.record.Target.New {
		return sameRequest(tags.RequestOf(f.target), f.update.Request)
	}
	return f.target.Gone() || f.target.MovedSince(f.record.Submission.LastUpdated)
}

func (b *rollback) step(ctx context.Context) (result, error) {
	seen, err := b.locate.survey(ctx)
	if err != nil {
		return wait, err
	}
	if seen.resourceErr != nil {
		return b.withoutRecord(ctx, seen)
	}
	facts, err := b.observe(ctx, seen)
	if err != nil {
		return wait, err
	}
	next := decideRollback(facts)
	b.Log.InfoContext(ctx, "decided", "action", next, "update", facts.update.Request)
	untouched := records.Verdict{RestoredID: b.event.PhysicalResourceID}
	if facts.update.Reach == records.Replacement {
		untouched.RestoredID = cmp.Or(facts.update.PhysicalID, untouched.RestoredID)
	}
	switch next {
	case actFailOvertaken:
		return fail(errOvertaken), nil
	case actLeave:
		return finish(untouched), nil
	case actWait:
		return wait, nil
	case actFailLate:
		return fail(diagnosis.Problem{
			Cause:  "Cannot tell whether the update that this rollback undoes will still start: its submission has had no answer.",
			Advice: continueParent(b.parent.root, "Wait five minutes"),
		}), nil
	case actUndoReplacement:
		return b.undoReplacement(ctx, facts, untouched)
	}
	if err := b.takeOver(ctx, seen, facts); err != nil || next == actUndoCopies {
		return finish(records.Verdict{}), err
	}
	return proceed, b.ledger.save(ctx, func(r *records.Request) { r.Undoing = true })
}

// observe first marks the update as undone. That update looks for the mark after it has claimed a submission, so
// either it stops, or its claim is found here.
func (b *rollback) observe(ctx context.Context, seen survey) (f rollbackFacts, err error) {
	way := b.registry.directionFacts(seen)
	f.update = seen.resource.Update
	_, err = b.resourceFile().Modify(ctx, func(resource *records.Resource) {
		way.resource = *resource
		f.overtaken = markUndone(resource, way, b.record().Started, b.Clock.Now())
		f.update = resource.Update
	})
	// What keeps the rollback from writing the record keeps the update from it too.
	if isPermanent(err) && f.update.Reach == records.Nothing {
		return f, nil
	}
	if err == nil && f.update.Request != "" && f.update.Reach != records.Nothing {
		f.record, err = b.account.records.Request(f.update.Request).Load(ctx)
	}
	if err == nil && f.record.Target.Identity != "" {
		f.target, err = b.account.stackOf(ctx, f.record.Target)
	}
	f.complete, f.late, f.now, f.window = f.update.From == way.to, b.late(), b.Clock.Now(), callWindow(b.Poll)
	f.owned = seen.currentErr != nil || seen.current.ownership == owned && !seen.current.stack.Gone()
	return f, err
}

// markUndone gives a resource's record to a rollback, unless a later request has it.
func markUndone(resource *records.Resource, f directionFacts, started, now time.Time) (overtaken bool) {
	switch {
	case resource.Newest.Request == f.token:
		return false
	case resource.Newest.Since.After(started) && (resource.Update.Undone || !f.rollingBack):
		return true
	}
	_, undone := decideDirection(f)
	undone.Undone, undone.Time = true, now
	resource.Update, resource.Newest = undone, records.Mark{Request: f.token, Since: started}
	if resource.Properties != "" {
		resource.Properties = f.to
	}
	return false
}

// withoutRecord lets a rollback succeed if the cluster shows that there is nothing to undo. No update can start
// while the resource's record is unreadable.
func (b *rollback) withoutRecord(ctx context.Context, seen survey) (result, error) {
	untouched, s := finish(records.Verdict{RestoredID: b.event.PhysicalResourceID}), seen.current.stack
	switch {
	case s == nil && seen.currentErr != nil, s != nil && (s.Busy() || s.Name != b.props.ClusterName):
		return wait, seen.resourceErr
	case s.Gone() || s.Changed().Before(b.parent.began):
		return untouched, nil
	}
	config, err := b.config.given(ctx, seen.current.cluster)
	if err != nil {
		return wait, cmp.Or(unlessPermanent(err), seen.resourceErr)
	}
	deployed, err := b.config.running(ctx, s)
	if err != nil || !update.Same(deployed, tags.Provided(deployed, b.parent.tags).AddTo(config)) {
		return wait, cmp.Or(unlessPermanent(err), seen.resourceErr)
	}
	return untouched, nil
}

// takeOver makes the resource's cluster the rollback's target, with the config that it ran before the update.
func (b *rollback) takeOver(ctx context.Context, seen survey, f rollbackFacts) error {
	if err := cmp.Or(seen.currentErr, b.invalid); err != nil {
		return err
	}
	if _, err := b.config.given(ctx, seen.current.cluster); err != nil {
		return err
	}
	target := records.Target{Identity: seen.current.identity(), StackID: seen.current.stack.ID}
	b.ledger.cache(func(r *records.Request) {
		if r.Target = target; f.complete {
			r.Running = f.record.Former.Running
		}
	})
	_, err := b.duties.inherit(ctx, seen.current.cluster, target)
	return err
}

// undoReplacement restores the former cluster's copies. It also removes the new cluster if the parent has never had
// its id, and so will send no Delete for it. What cannot be removed is reported, and does not block the parent.
func (b *rollback) undoReplacement(ctx context.Context, f rollbackFacts, verdict records.Verdict) (result, error) {
	target := f.record.Target
	if target.New && sameRequest(tags.RequestOf(f.target), f.update.Request) {
		target.StackID = f.target.ID
	}
	copiesErr := b.copies.putBack(ctx, f.record.Backups, target, f.update.Request)
	var (
		done     = true
		giveErr  error
		_, named = target.Identity.Place()
	)
	if target.StackID != b.event.PhysicalResourceID {
		done, giveErr = b.deleter.giveUp(ctx, target, f.record.Submission)
	}
	if err := cmp.Or(unlessPermanent(giveErr), unlessPermanent(copiesErr)); err != nil || !done && giveErr == nil {
		return wait, err
	}
	if giveErr != nil {
		verdict.Notice = fmt.Sprintf("Cluster %s, which the undone update added, remains: %s", named, shorten(b.problem(giveErr).Error()))
	}
	if copiesErr != nil {
		verdict.Notice = diagnosis.Sentences(verdict.Notice, "Also: "+shorten(b.problem(copiesErr).Error()))
	}
	return finish(verdict), nil
}

// keep ends a rollback with the deployed config in place.
func (r *request) keep(ctx context.Context, target records.Target, deployed *document.Node, why string) (result, error) {
	notice := diagnosis.Sentences("The rollback was blocked, and OnBlockedRollback is Keep", why)
	return finish(records.Verdict{Notice: notice}), r.ledger.save(ctx, func(record *records.Request) {
		record.Target, record.Running, record.Notice = target, deployed.CompactJSON(), ""
	})
}

func (r *request) onBlockedRollback() string {
	return cmp.Or(r.record().Former.OnBlockedRollback, r.props.OnBlockedRollback)
}

// withRollbackAdvice says how the parent gets past a rollback that has failed, unless the problem does.
func (r *request) withRollbackAdvice(problem diagnosis.Problem) diagnosis.Problem {
	id, _ := stack.ParseID(r.event.StackID)
	parent := cmp.Or(r.parent.root, &stack.Stack{ID: r.event.StackID, Name: id.Name})
	if isRollback(r.record()) && !strings.Contains(problem.Advice, diagnosis.Command(parent, "continue-update-rollback")) {
		problem.Advice = diagnosis.Sentences(problem.Advice, continueParent(parent, "Deal with the cause"))
	}
	return problem
}
