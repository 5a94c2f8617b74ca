package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/fleet"
	"clusterform/internal/cluster/nodes"
	"clusterform/internal/parallel"
	"clusterform/internal/provider/records"
)

// fleetKeeper is the StoppingFleet phase, and the duty to restart the fleet that follows from it.
type fleetKeeper struct {
	*request
	// lingered counts the polls that the restart has waited for the fleet to run.
	lingered int
}

func (r *request) fleetStatus(ctx context.Context, s *stack.Stack) (fleet.Status, error) {
	b, err := r.account.builder(s.Region(), r.props)
	if err != nil {
		return fleet.Unknown, err
	}
	return b.Fleet(ctx, s)
}

func (k *fleetKeeper) set(ctx context.Context, s *stack.Stack, want fleet.Status) error {
	b, err := k.account.builder(s.Region(), k.props)
	if err != nil {
		return err
	}
	k.Log.InfoContext(ctx, "setting the compute fleet", "want", want)
	return b.SetFleet(ctx, s, want)
}

// idle reports whether it is certain that no compute node is running or launching.
func (k *fleetKeeper) idle(ctx context.Context, s *stack.Stack) (bool, error) {
	active, err := k.account.nodes(s.Region()).Active(ctx, nodes.Selector{Cluster: s.Name, ComputeOnly: true})
	return err == nil && !active, k.optional(ctx, "cannot list the compute nodes", err)
}

// beginStop records the duty to restart the fleet before it is stopped. One that someone else is stopping stays stopped.
func (k *fleetKeeper) beginStop(ctx context.Context, s *stack.Stack, status fleet.Status, onlyIfIdle bool) error {
	if !status.StoppingOrStopped() {
		if _, err := k.account.records.Cluster(s.ID).Modify(ctx, func(c *records.Cluster) {
			c.RestartFleet = records.FleetRestart{Mark: records.Mark{Request: k.token(), Since: k.Clock.Now()}}
		}); err != nil {
			return err
		}
	}
	return k.ledger.save(ctx, func(r *records.Request) { r.StoppingFleet, r.OnlyIfIdle = true, onlyIfIdle })
}

// stopFacts is all that the StoppingFleet phase depends on.
type stopFacts struct {
	status fleet.Status
	// atRest is the stack's. nodeAppeared is set only for a stop that is on condition of an idle fleet.
	atRest, nodeAppeared, overtaken, late bool
}

const (
	actPlanAgain    action = "plan again"
	actWithdrawStop action = "withdraw the stop"
)

func decideStop(f stopFacts) action {
	switch {
	case f.overtaken:
		return actFailOvertaken
	case !f.atRest || f.status == fleet.Stopped:
		return actPlanAgain
	case f.nodeAppeared && f.status != fleet.Stopping:
		return actWithdrawStop
	case f.late:
		return actFailLate
	case !f.status.StoppingOrStopped():
		return actStopFleet
	default:
		return actWait
	}
}

func (k *fleetKeeper) stopStep(ctx context.Context) (result, error) {
	s, err := k.account.describe(ctx, k.record().Target.StackID)
	if err != nil {
		return wait, err
	}
	facts, idle := stopFacts{atRest: s != nil && s.Updatable(), late: k.late()}, true
	if k.waitingFor = s; facts.atRest {
		err = parallel.Do(
			func() (err error) { facts.overtaken, err = k.registry.overtaken(ctx); return err },
			func() (err error) { facts.status, err = k.fleetStatus(ctx, s); return err },
			func() (err error) {
				if k.record().OnlyIfIdle {
					idle, err = k.idle(ctx, s)
				}
				return err
			},
		)
	}
	if facts.nodeAppeared = !idle; err != nil {
		return wait, err
	}
	switch decideStop(facts) {
	case actFailOvertaken:
		return fail(errOvertaken), nil
	case actPlanAgain:
		return proceed, k.ledger.save(ctx, func(r *records.Request) { r.StoppingFleet = false })
	case actWithdrawStop:
		if facts.status.StoppingOrStopped() {
			err = k.set(ctx, s, fleet.Running)
		}
		if err != nil {
			return wait, err
		}
		return proceed, k.ledger.save(ctx, func(r *records.Request) { r.StoppingFleet, r.NodeAppeared = false, true })
	case actFailLate:
		return fail(diagnosis.Problem{
			Cause:  fmt.Sprintf("The compute fleet of %s did not stop within ServiceTimeout: it is %s. The update was not started.", s.Name, facts.status),
			Advice: "Check that clusterstatusmgtd runs on the head node, and read /var/log/parallelcluster/clusterstatusmgtd there.",
		}), nil
	case actStopFleet:
		return wait, k.stop(ctx, s)
	default:
		return wait, nil
	}
}

func (k *fleetKeeper) stop(ctx context.Context, s *stack.Stack) error {
	// Storing the record again shows whether another invocation has meanwhile finished and restarted the fleet.
	if err := k.ledger.save(ctx, func(*records.Request) {}); err != nil {
		return err
	}
	if err := k.set(ctx, s, fleet.Stopped); err != nil {
		return err
	}
	// A rollback may have inherited the duty and found nothing to restart, just before this call.
	_, err := k.account.records.Cluster(s.ID).Modify(ctx, func(c *records.Cluster) {
		if c.RestartFleet.Request == "" {
			c.RestartFleet.Mark = records.Mark{Request: k.token(), Since: k.Clock.Now()}
		}
	})
	return err
}

// restartFacts is all that a duty to restart the fleet depends on.
type restartFacts struct {
	stack  types.StackStatus
	status fleet.Status
	// lapsed says that the duty is an earlier request's, and too old to honour.
	lapsed, mayLinger bool
}

const (
	actStartFleet action = "start the fleet"
	actReportDuty action = "give up, and say so"
)

func decideRestart(f restartFacts) action {
	s := &stack.Stack{Status: f.stack}
	switch {
	case f.status == fleet.Running || f.status == fleet.Protected:
		return actSucceed
	case f.lapsed:
		return actReportDuty
	case f.status.InOrMovingTo(fleet.Running) && f.mayLinger:
		return actLinger
	case f.status.InOrMovingTo(fleet.Running):
		return actReportDuty
	case s.Busy() && (f.status == fleet.Unknown || progressOf(false, f.stack) != cleaning):
		// An API says UNKNOWN, and refuses a start, until the stack is at rest.
		return actWait
	default:
		return actStartFleet
	}
}

// restart starts the fleet if that is this request's duty, and waits a while for it to run.
func (k *fleetKeeper) restart(ctx context.Context, at subject) (done bool, notice string, err error) {
	duty := at.cluster.RestartFleet
	facts := restartFacts{lapsed: duty.Request != k.token(), mayLinger: k.mayLinger(k.lingered)}
	if duty.Request == "" || facts.lapsed && k.Clock.Now().Sub(duty.Since) <= restartLife || isDeleted(at.stack) {
		return true, "", nil
	}
	command := diagnosis.SetFleetCommand(at.stack, fleet.Running)
	facts.stack = at.stack.Status
	facts.status, err = k.fleetStatus(ctx, at.stack)
	next := decideRestart(facts)
	if err == nil && next == actStartFleet {
		if err = k.start(ctx, at.stack); !facts.mayLinger {
			next = actReportDuty
		}
	}
	switch {
	case err != nil && !facts.lapsed:
		return false, "", fmt.Errorf("the compute fleet was stopped for the update and is not running again; run `%s`: %w", command, err)
	case next == actReportDuty:
		notice = fmt.Sprintf("The compute fleet was stopped for an update at %s, and was last seen %s. If it should run, run `%s`.",
			duty.Since.UTC().Format(time.RFC3339), cmp.Or(facts.status, fleet.Unknown), command)
	case next != actSucceed:
		if next != actWait {
			k.lingered++
		}
		return false, "", nil
	}
	_, err = k.account.records.Cluster(at.stack.ID).Modify(ctx, func(c *records.Cluster) {
		if c.RestartFleet.Request == duty.Request {
			c.RestartFleet = records.FleetRestart{}
		}
	})
	return true, notice, err
}

// start does nothing if a later request has inherited the duty. One that does so from now on waits for the call.
func (k *fleetKeeper) start(ctx context.Context, s *stack.Stack) error {
	inherited := false
	_, err := k.account.records.Cluster(s.ID).Modify(ctx, func(c *records.Cluster) {
		if inherited = c.RestartFleet.Request != k.token(); !inherited {
			c.RestartFleet.Starting = k.Clock.Now()
		}
	})
	if err := k.optional(ctx, "cannot record the fleet's restart", err); err != nil || inherited {
		return err
	}
	return k.set(ctx, s, fleet.Running)
}
