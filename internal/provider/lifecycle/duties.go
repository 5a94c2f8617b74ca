package lifecycle

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/provider/records"
	"clusterform/template"
)

// restartLife is how long a later request honours a duty to restart the fleet. After that, someone may want it stopped.
const restartLife = time.Hour + aftercare

// duties deals with what earlier operations have left on a cluster: a stopped fleet, a failed rollback, a swapped policy.
type duties struct{ *request }

// inherit takes over what an earlier request still had to put back, so that it cannot do so under this one.
// It returns the cluster's record as it then is.
func (d duties) inherit(ctx context.Context, cluster records.Cluster, target records.Target) (records.Cluster, error) {
	inherit := func(c *records.Cluster) {
		if c.RestartFleet.Request != "" && d.Clock.Now().Sub(c.RestartFleet.Since) <= restartLife {
			c.RestartFleet.Request = d.token()
		}
		if c.RestorePolicy.Request != "" {
			c.RestorePolicy.Request = d.token()
		}
	}
	inherited := cluster
	if inherit(&inherited); inherited.RestartFleet == cluster.RestartFleet && inherited.RestorePolicy == cluster.RestorePolicy {
		return cluster, nil
	}
	if err := d.ledger.save(ctx, func(record *records.Request) { record.Target = target }); err != nil {
		return cluster, err
	}
	return d.account.records.Cluster(target.StackID).Modify(ctx, inherit)
}

// continueRollback spends the request's one continuation. Its token on the events shows one that was never recorded.
func (d duties) continueRollback(ctx context.Context, s *stack.Stack) error {
	stacks, token := d.account.stacks(s.Region()), d.token()+"-continue"
	events, err := stacks.Events(ctx, s.ID, stack.Event.Starts)
	if err := unlessPermanent(err); err != nil {
		return err
	}
	if !slices.ContainsFunc(events, func(e stack.Event) bool { return e.Token == token }) {
		if deniedByOwnPolicy(s, events) {
			if err := d.swapPolicy(ctx, s); err != nil {
				return err
			}
		}
		d.Log.InfoContext(ctx, "continuing the failed rollback", "stack", s.Name)
		if err := stacks.ContinueRollback(ctx, s.ID, token); err != nil {
			return err
		}
	}
	d.ledger.note(func(record *records.Request) { record.ContinuedRollback = true })
	return nil
}

// deniedByOwnPolicy reports whether the policy that the built-in builder set has failed the rollback of its own update.
func deniedByOwnPolicy(s *stack.Stack, events []stack.Event) bool {
	_, builtIn := s.Tags[tags.Builtin]
	return builtIn && len(events) > 0 && requestOf(events[0].Token) != "" && stack.RollbackDeniedByPolicy(events)
}

// swapPolicy gives the stack the policy that its update ran under, since ContinueUpdateRollback takes no override.
// That one still protects the head node. The duty to put the first back is recorded before.
func (d duties) swapPolicy(ctx context.Context, s *stack.Stack) error {
	stacks := d.account.stacks(s.Region())
	policy, err := stacks.Policy(ctx, s.ID)
	if err != nil {
		return err
	}
	if err := d.ledger.save(ctx, func(record *records.Request) {
		record.Target.Identity, record.Target.StackID = tags.IdentityOf(s), s.ID
	}); err != nil {
		return err
	}
	if _, err := d.account.records.Cluster(s.ID).Modify(ctx, func(c *records.Cluster) {
		if c.RestorePolicy.Request = d.token(); c.RestorePolicy.Policy == "" {
			c.RestorePolicy.Policy = policy
		}
	}); err != nil {
		return err
	}
	d.Log.InfoContext(ctx, "swapping the stack policy for the rollback", "stack", s.Name)
	return stacks.SetPolicy(ctx, s.ID, template.UpdatePolicy())
}

// restorePolicy puts a swapped policy back once the rollback has ended, if that is this request's duty.
func (d duties) restorePolicy(ctx context.Context, at subject) (done bool, err error) {
	duty := at.cluster.RestorePolicy
	switch {
	case duty.Request != d.token() || isDeleted(at.stack):
		return true, nil
	case at.stack.Status == types.StackStatusUpdateRollbackInProgress:
		return false, nil
	}
	if err := d.account.stacks(at.region).SetPolicy(ctx, at.stack.ID, duty.Policy); err != nil {
		return false, err
	}
	_, err = d.account.records.Cluster(at.stack.ID).Modify(ctx, func(c *records.Cluster) {
		if c.RestorePolicy.Request == d.token() {
			c.RestorePolicy = records.PolicyRestore{}
		}
	})
	return true, err
}

// refuseFailedRollback explains a stack that an earlier update has left UPDATE_ROLLBACK_FAILED, and what was tried.
func (d duties) refuseFailedRollback(ctx context.Context, s *stack.Stack, tried string) (result, error) {
	if err := d.config.hideRunning(ctx, s); err != nil {
		return wait, err
	}
	events, err := d.account.stacks(s.Region()).Events(ctx, s.ID, stack.Event.Starts)
	if err != nil {
		d.Log.WarnContext(ctx, "diagnosis is incomplete", "error", err)
	}
	problem := d.diagnosis(s.Region()).RollbackFailure(ctx, s, events)
	problem.Advice = diagnosis.Sentences("Clusterform "+tried, problem.Advice)
	return fail(problem), nil
}
