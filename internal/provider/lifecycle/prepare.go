package lifecycle

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/parallel"
	"clusterform/internal/provider/records"
)

// preparer is the Preparing phase, which takes a Create or an Update up to the start of its stack operation.
type preparer struct {
	*request
	submitter *submitter
	copies    *copyTransaction
	fleet     *fleetKeeper
}

func (p *preparer) step(ctx context.Context) (result, error) {
	var (
		seen survey
		err  error
	)
	switch {
	case p.is(customresource.Update):
		if seen, err = p.locate.survey(ctx); err != nil {
			return wait, err
		}
		if p.record().Rollback == nil {
			if next, isForward := p.orient(ctx, seen); !isForward {
				return next, nil
			}
		}
	case !p.is(customresource.Create):
		return wait, inputError{fmt.Errorf("RequestType must be Create, Update or Delete, not %.40q", p.event.RequestType)}
	}
	switch {
	case p.invalid != nil:
		return wait, inputError{p.invalid}
	case seen.currentErr != nil || seen.resourceErr != nil:
		return wait, cmp.Or(seen.currentErr, seen.resourceErr)
	case isOvertaken(seen.resource, p.token(), p.record()) || seen.current.cluster.Newest.Since.After(p.record().Started):
		return fail(errOvertaken), nil
	}
	found, err := p.destination(ctx, seen.current)
	if err := cmp.Or(err, found.unreadable); err != nil {
		return wait, err
	}
	p.waitingFor = found.stack
	at := situation{
		request: p.event.RequestType, status: statusOf(found.stack), ownership: found.ownership, rollback: isRollback(p.record()),
		mayAdopt: p.props.AdoptExisting, mustAdopt: p.props.AdoptionRequired, continued: p.record().ContinuedRollback,
	}
	next := decide(at)
	p.Log.InfoContext(ctx, "decided", "action", next, "cluster", found.name, "region", found.region, "status", at.status)
	return p.apply(ctx, next, found, seen)
}

// orient finds out an Update's direction.
func (p *preparer) orient(ctx context.Context, seen survey) (next result, isForward bool) {
	way, _ := decideDirection(p.registry.directionFacts(seen))
	p.Log.InfoContext(ctx, "direction", "direction", way)
	p.ledger.cache(func(r *records.Request) { r.Rollback = new(way == backward) })
	if way == overtaken {
		return fail(errOvertaken), false
	}
	return proceed, way == forward
}

// destination reads the config, and finds the stack that is to be brought in line with it.
func (p *preparer) destination(ctx context.Context, current subject) (found subject, err error) {
	config, err := p.config.given(ctx, current.cluster)
	if err != nil {
		return found, err
	}
	region, err := p.props.RegionOf(config, p.AWS.Region)
	if err == nil {
		_, err = p.props.Keys(p.Bucket, region)
	}
	if err != nil {
		return found, inputError{err}
	}
	name := p.props.ClusterName
	moved := current.name != "" && (current.name != name || current.region != region)
	switch {
	case isRollback(p.record()) || !moved && !current.stack.Gone():
		return current, nil
	case moved:
		if refusal := p.props.CheckReplacement(current.name, current.region, region); refusal != nil {
			return found, refusal
		}
		// The cluster that the current one replaced still stands if its Delete has failed.
		if former, _ := stack.ParseID(current.cluster.Replaces); former.Name == name && former.Region == region {
			if found, err = p.locate.byID(ctx, current.cluster.Replaces); err != nil || found.ownership == owned && !found.stack.Gone() {
				return found, err
			}
		}
	}
	err = parallel.Do(
		func() (err error) { found, err = p.locate.byName(ctx, region, name); return err },
		func() error { return p.parent.read(ctx) },
	)
	return found, err
}

func (p *preparer) apply(ctx context.Context, next action, found subject, seen survey) (result, error) {
	switch next {
	case actCreate:
		return p.create(ctx, found)
	case actFollow:
		return proceed, p.follow(ctx, found)
	case actAdopt:
		return p.adopt(ctx, found)
	case actUpdate:
		return p.update(ctx, found, seen)
	case actLeave:
		return finish(records.Verdict{RestoredID: p.event.PhysicalResourceID}), nil
	case actWait:
		return wait, nil
	case actContinueRollback:
		err := p.duties.continueRollback(ctx, found.stack)
		if isPermanent(err) {
			return p.duties.refuseFailedRollback(ctx, found.stack, p.problem(fmt.Errorf("could not %w", err)).Error())
		}
		return wait, err
	case actClear:
		return wait, p.account.stacks(found.region).Delete(ctx, found.stack.ID, p.token()+"-clear", false)
	case actRefuseMissing:
		return fail(diagnosis.Problem{
			Cause:  fmt.Sprintf("AdoptExisting is Required, and there is no cluster %s in %s. Nothing was created.", found.name, found.region),
			Advice: "Check ClusterName and Region against `clusterform list --region " + found.region + "`. To create the cluster, remove AdoptExisting.",
		}), nil
	case actRefuseName:
		return p.refuseName(ctx, found)
	default:
		return p.refuseStatus(ctx, found)
	}
}

func (p *preparer) refuseName(ctx context.Context, found subject) (result, error) {
	problem := diagnosis.Problem{
		Cause:  fmt.Sprintf("A stack named %s already exists in %s, and this request did not create it. It has not been touched.", found.name, found.region),
		Advice: "Choose another ClusterName, or set AdoptExisting to true to take that cluster over.",
	}
	shared, _ := p.account.shared(ctx, found.stack)
	switch other := found.otherOwner(p.owner(), shared); {
	case found.stack.Version() == "":
		problem.Advice = "It is not a cluster's stack. Choose another ClusterName."
	case other != tags.Owner{}:
		problem.Cause += " It was deployed by " + other.String() + "."
	case !adoptable(found.stack):
		problem.Advice = fmt.Sprintf("That stack is %s. %s Or choose another ClusterName. AdoptExisting takes over only a cluster that can be updated.",
			found.stack.Status, diagnosis.Repair(found.stack))
	}
	return fail(problem), p.disown(ctx, found)
}

func (p *preparer) refuseStatus(ctx context.Context, found subject) (result, error) {
	if err := p.disown(ctx, found); err != nil {
		return wait, err
	}
	s := found.stack
	if s.Status == types.StackStatusUpdateRollbackFailed {
		return p.duties.refuseFailedRollback(ctx, s, "continued the rollback once, and it failed again")
	}
	return fail(diagnosis.Problem{Cause: p.diagnosis(found.region).Status(s), Advice: "A stack in that status cannot be updated. " + diagnosis.Repair(s)}), nil
}

// disown keeps a refused Create's Delete away from an older stack with the resource's own tags. That Delete may come
// with an id that CloudFormation made up, and would then go by those tags.
func (p *preparer) disown(ctx context.Context, found subject) error {
	if !p.is(customresource.Create) || !found.ownedBy(p.owner()) || found.ownership == retried {
		return nil
	}
	_, err := p.resourceFile().Modify(ctx, func(r *records.Resource) { r.Disowned = found.stack.ID })
	return err
}
