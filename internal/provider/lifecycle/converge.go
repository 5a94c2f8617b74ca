package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/provider/records"
)

// converge takes a Create or an Update up to the start of its stack operation.
func (o *Operation) converge(ctx context.Context) error {
	if o.event.RequestType != customresource.Create && o.event.RequestType != customresource.Update {
		return mistake{fmt.Errorf("RequestType must be Create, Update or Delete, not %.40q", o.event.RequestType)}
	}
	if o.invalid != nil {
		return mistake{o.invalid}
	}
	found, err := o.locate(ctx)
	if err != nil {
		return err
	}
	o.watched = found.stack
	at := o.situation(found)
	next := decide(at)
	o.Log.InfoContext(ctx, "decided", "action", next, "cluster", found.name, "region", found.region, "status", at.status)
	switch next {
	case actCreate:
		return o.create(ctx, found)
	case actFollow:
		// Another invocation has got this far since the record was read, or the record is lost.
		return o.commit(ctx, func(r *records.Request) {
			r.Target = records.Target{Identity: found.identity(), StackID: found.stack.ID, New: true}
			r.Submission = records.Submission{Claimed: o.Clock.Now(), Confirmed: true}
		})
	case actAdopt:
		return o.adopt(ctx, found)
	case actUpdate:
		return o.update(ctx, found)
	case actWait:
		return o.wait(ctx)
	case actContinueRollback:
		err := o.continueRollback(ctx, found.stack)
		if errors.Is(err, errWait) || awserr.Transient(err) {
			return err
		}
		return o.stuckInRollback(ctx, found.stack, o.problem(fmt.Errorf("could not %w", err)).Error())
	case actClear:
		if err := o.stacks(found.region).Delete(ctx, found.stack.ID, o.token+"-clear", false); err != nil {
			return err
		}
		return o.wait(ctx)
	case actRefuseName:
		return o.refuseName(ctx, found)
	default:
		return o.refuseStatus(ctx, found)
	}
}

// wait records the request first, so that a retry after a kill still knows when it began.
func (o *Operation) wait(ctx context.Context) error {
	if !o.file.Exists() {
		o.insist(ctx, func(*records.Request) {})
	}
	return errWait
}

// continueRollback spends the request's one continuation. Its token on the events shows one that was never recorded.
func (o *Operation) continueRollback(ctx context.Context, s *stack.Stack) error {
	stacks, token := o.stacks(s.Region()), o.token+"-continue"
	events, _ := stacks.Events(ctx, s.ID, stack.Event.Starts)
	if !slices.ContainsFunc(events, func(e stack.Event) bool { return e.Token == token }) {
		o.Log.InfoContext(ctx, "continuing the failed rollback", "stack", s.Name)
		if err := stacks.ContinueRollback(ctx, s.ID, token); err != nil {
			return err
		}
	}
	if err := o.commit(ctx, func(r *records.Request) { r.ContinuedRollback = true }); err != nil {
		return err
	}
	return errWait
}

func (o *Operation) refuseName(ctx context.Context, found subject) error {
	if err := o.disown(ctx, found); err != nil {
		return err
	}
	problem := diagnosis.Problem{
		Cause:  fmt.Sprintf("A stack named %s already exists in %s, and this request did not create it. It has not been touched.", found.name, found.region),
		Advice: "Choose another ClusterName, or set AdoptExisting to true to take that cluster over.",
	}
	switch {
	case found.stack.Version() == "":
		problem.Advice = "It is not a cluster's stack. Choose another ClusterName."
	case o.ownedElsewhere(found):
		problem.Cause += " It was deployed by " + found.owner().String() + "."
	case !found.stack.Updatable() && !found.stack.Busy() && found.stack.Status != types.StackStatusUpdateRollbackFailed:
		problem.Advice = fmt.Sprintf("That stack is %s. %s Or choose another ClusterName. AdoptExisting takes over only a cluster that can be updated.",
			found.stack.Status, diagnosis.Repair(found.stack))
	}
	return problem
}

// disown keeps a refused Create's Delete away from an older stack with the resource's own tags. That Delete may come
// with an id that CloudFormation made up, and would then go by those tags.
func (o *Operation) disown(ctx context.Context, found subject) error {
	if o.event.RequestType != customresource.Create || !o.owns(found) {
		return nil
	}
	_, err := o.records.Resource(o.owner).Modify(ctx, func(r *records.Resource) { r.Disowned = found.stack.ID })
	return err
}

func (o *Operation) refuseStatus(ctx context.Context, found subject) error {
	s := found.stack
	if err := o.disown(ctx, found); err != nil {
		return err
	}
	if s.Status == types.StackStatusUpdateRollbackFailed {
		return o.stuckInRollback(ctx, s, "continued the rollback once, and it failed again")
	}
	return diagnosis.Problem{Cause: o.diagnosis(found.region).Status(s), Advice: "A stack in that status cannot be updated. " + diagnosis.Repair(s)}
}

// stuckInRollback explains a stack that an earlier update has left UPDATE_ROLLBACK_FAILED, and what was tried.
func (o *Operation) stuckInRollback(ctx context.Context, s *stack.Stack, tried string) error {
	if _, err := o.deployedConfig(ctx, s); err != nil {
		return err
	}
	events, err := o.stacks(s.Region()).Events(ctx, s.ID, stack.Event.Starts)
	if err != nil {
		o.Log.WarnContext(ctx, "diagnosis is incomplete", "error", err)
	}
	problem := o.diagnosis(s.Region()).RollbackFailure(ctx, s, events)
	problem.Advice = diagnosis.Sentences("Clusterform "+tried, problem.Advice)
	return problem
}
