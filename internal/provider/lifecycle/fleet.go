package lifecycle

import (
	"context"
	"fmt"
	"time"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/fleet"
	"clusterform/internal/provider/records"
)

// debtLife is how long a later request honours a duty to restart the fleet. After that, someone may want it stopped.
const debtLife = time.Hour + aftercare

// stopFleet records the duty to restart the fleet before it stops it. A fleet that someone else is stopping stays stopped.
func (o *Operation) stopFleet(ctx context.Context, s *stack.Stack, status fleet.Status) error {
	if err := o.checkTime(); err != nil {
		return err
	}
	if !status.Halting() {
		if _, err := o.records.Cluster(s.ID).Modify(ctx, func(c *records.Cluster) {
			c.RestartFleet.Mark = records.Mark{Request: o.token, Since: o.Clock.Now()}
		}); err != nil {
			return err
		}
	}
	o.Log.InfoContext(ctx, "stopping the compute fleet", "status", status)
	return o.commit(ctx, func(r *records.Request) { r.StoppingFleet = true })
}

// awaitStoppedFleet returns nil once the fleet has stopped.
func (o *Operation) awaitStoppedFleet(ctx context.Context, s *stack.Stack) error {
	b, err := o.builder(s.Region())
	if err != nil {
		return err
	}
	status, err := b.Fleet(ctx, s)
	switch {
	case err != nil:
		return err
	case status == fleet.Stopped:
		return o.commit(ctx, func(r *records.Request) { r.StoppingFleet = false })
	case o.late():
		return diagnosis.Problem{
			Cause:  fmt.Sprintf("The compute fleet of %s did not stop within ServiceTimeout: it is %s. The update was not started.", s.Name, status),
			Advice: "Check that clusterstatusmgtd runs on the head node, and read /var/log/parallelcluster/clusterstatusmgtd there.",
		}
	case !status.Halting():
		// Storing the record again shows whether another invocation has meanwhile finished and restarted the fleet.
		if err := o.commit(ctx, func(*records.Request) {}); err != nil {
			return err
		}
		if err := b.SetFleet(ctx, s, fleet.Stopped); err != nil {
			return err
		}
	}
	return errWait
}

// takeOverFleetDebt inherits the duty of an earlier request that ran out of time, so that it cannot start the fleet
// under this one.
func (o *Operation) takeOverFleetDebt(ctx context.Context, at subject, target records.Target) error {
	debt := at.cluster.RestartFleet
	if debt.Request == "" || debt.Request == o.token || o.Clock.Now().Sub(debt.Since) > debtLife {
		return nil
	}
	if err := o.commit(ctx, func(r *records.Request) { r.Target = target }); err != nil {
		return err
	}
	_, err := o.records.Cluster(at.stack.ID).Modify(ctx, func(c *records.Cluster) {
		if c.RestartFleet.Request == debt.Request {
			c.RestartFleet.Request = o.token
		}
	})
	return err
}

// restoreFleet starts the fleet if that is this request's duty, and waits a while for it to run.
func (o *Operation) restoreFleet(ctx context.Context) error {
	target := o.record.Target
	if target.New || target.StackID == "" {
		return nil
	}
	at, err := o.byID(ctx, target.StackID)
	if err != nil || at.cluster.RestartFleet.Request != o.token || at.stack.Gone() || judge(false, at.stack.Status) == deleted {
		return err
	}
	b, err := o.builder(at.region)
	if err != nil {
		return err
	}
	status, err := b.Fleet(ctx, at.stack)
	if err == nil && status.Halting() {
		o.Log.InfoContext(ctx, "starting the compute fleet", "status", status)
		err = b.SetFleet(ctx, at.stack, fleet.Running)
	}
	if err != nil {
		return fmt.Errorf("the compute fleet was stopped for the update and is not running again; run `%s`: %w",
			diagnosis.FleetCommand(at.stack, string(fleet.StartRequested)), err)
	}
	if status != fleet.Running && status != fleet.Protected && o.patient() {
		return errWait
	}
	_, err = o.records.Cluster(target.StackID).Modify(ctx, func(c *records.Cluster) {
		if c.RestartFleet.Request == o.token {
			c.RestartFleet = records.FleetRestart{}
		}
	})
	return err
}
