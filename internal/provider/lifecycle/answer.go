package lifecycle

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/stack"
	"clusterform/internal/clock"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/loginnodes"
	"clusterform/internal/parallel"
	"clusterform/internal/provider/records"
)

const (
	// lookupRetries is how many polls the attributes wait for a look-up that met a transient error.
	lookupRetries = 2
	// lookupTime bounds each round of look-ups, since one that hangs must not cost the success.
	lookupTime = 5 * time.Second
)

// answerer is the Answering phase, which makes the reply of a request that is settled.
type answerer struct {
	*request
	retries int
}

func (a *answerer) step(ctx context.Context) (result, error) {
	verdict := a.record().Verdict
	reply := &customresource.Reply{PhysicalResourceID: cmp.Or(a.event.PhysicalResourceID, nothingPrefix+a.token()), Reason: verdict.Notice}
	switch {
	case verdict.Failed():
		reply = a.failedReply(verdict.Failure)
	case !a.is(customresource.Delete):
		reply.PhysicalResourceID = cmp.Or(verdict.RestoredID, a.record().Target.StackID, reply.PhysicalResourceID)
		seen, err := a.observe(ctx, reply.PhysicalResourceID)
		if unlessPermanent(err) != nil && a.retries < lookupRetries && !a.nearDeadline() {
			a.retries++
			return wait, err
		}
		a.logError(ctx, slog.LevelWarn, "some attributes are left empty", err)
		reply.Data = seen.attributes()
		addFindings(a.event, reply, a.record().Findings)
	}
	a.ledger.note(func(r *records.Request) { r.Reply = reply })
	return proceed, nil
}

func (r *request) failedReply(problem diagnosis.Problem) *customresource.Reply {
	problem = r.withRollbackAdvice(problem)
	return &customresource.Reply{Failed: true, PhysicalResourceID: r.failedID(), Reason: problem.Cause, Advice: problem.Advice}
}

// observe returns all that it can find out, beside the first error.
func (a *answerer) observe(ctx context.Context, physicalID string) (seen description, err error) {
	id, isStack := stack.ParseID(physicalID)
	seen.name, seen.region = cmp.Or(id.Name, a.props.ClusterName), cmp.Or(id.Region, a.props.Region, a.AWS.Region)
	seen.keys, _ = a.props.Keys(a.Bucket, seen.region)
	configErr := a.readConfig(ctx, physicalID, &seen)
	if !isStack {
		return seen, configErr
	}
	seen.stackID = physicalID
	ctx, cancel := clock.Share(ctx, lookupTime)
	defer cancel()
	s, err := a.account.describe(ctx, physicalID)
	if s = cmp.Or(s, a.waitingFor); s == nil || s.ID != physicalID {
		return seen, cmp.Or(configErr, err)
	}
	seen.stack = *s
	return seen, cmp.Or(configErr, err, a.lookUp(ctx, s, &seen))
}

func (a *answerer) readConfig(ctx context.Context, physicalID string, seen *description) (err error) {
	var cluster records.Cluster
	// A rollback that has touched nothing has not read its config yet.
	if _, isStack := stack.ParseID(physicalID); isStack && a.props.Source.InS3() && a.record().Config == nil {
		if cluster, err = a.account.records.Cluster(physicalID).Load(ctx); unlessPermanent(err) != nil {
			return err
		}
	}
	given, err := a.config.given(ctx, cluster)
	if err != nil {
		return err
	}
	seen.templatePools = len(loginnodes.Names(given))
	seen.config, err = a.config.wanted(ctx)
	return err
}

func (a *answerer) lookUp(ctx context.Context, s *stack.Stack, seen *description) error {
	return parallel.Do(
		func() (err error) {
			if s.HeadNode() != "" {
				seen.head, err = a.account.nodes(s.Region()).Describe(ctx, s.HeadNode())
			}
			return err
		},
		func() error {
			status, err := a.fleetStatus(ctx, s)
			if err == nil {
				seen.fleet = status
			}
			return err
		},
		func() (err error) {
			if len(loginnodes.Names(seen.config)) > 0 {
				seen.addresses, err = loginnodes.New(a.account.in(s.Region())).Addresses(ctx, s)
			}
			return err
		},
	)
}
