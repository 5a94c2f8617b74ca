package lifecycle

import (
	"cmp"
	"context"
	"slices"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/builder"
	"clusterform/internal/check/update"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/document"
	"clusterform/internal/provider/records"
)

// update brings a cluster that is at rest in line with the config. The order matters: whatever can refuse the update
// or fail comes before the fleet is stopped, since that ends jobs.
func (o *Operation) update(ctx context.Context, at subject) error {
	s := at.stack
	if err := o.giveWay(at.cluster); err != nil {
		return err
	}
	if o.record.StoppingFleet {
		if err := o.awaitStoppedFleet(ctx, s); err != nil {
			return err
		}
	}
	target := records.Target{Identity: at.identity(), StackID: s.ID, Adopted: at.standing == adopted}
	if err := o.takeOverFleetDebt(ctx, at, target); err != nil {
		return err
	}
	deployed, err := o.deployedConfig(ctx, s)
	if err != nil {
		return err
	}
	plan, err := o.plan(ctx, at, s)
	if err != nil {
		// An API refuses to plan for a stack that has become busy, as it does when a duplicate of this request starts.
		if now, _ := o.describe(ctx, s.ID); now != nil && now.MovedSince(s.Updated) {
			return errWait
		}
		return err
	}
	allowed, err := o.allowance(ctx, at, plan.Changes)
	if err != nil {
		return err
	}
	blocked, stopFleet := review(plan.Changes, allowed)
	if len(blocked) > 0 {
		return refusal(s, blocked, allowed)
	}
	if err := o.prepare(ctx, target, plan); err != nil {
		return err
	}
	if len(plan.Changes) == 0 {
		o.Log.InfoContext(ctx, "the cluster already has this config", "stack", s.Name)
		return o.conclude(ctx, records.Verdict{})
	}
	for _, change := range plan.Changes {
		o.Log.InfoContext(ctx, "change", "path", change.Path)
	}
	if err := o.recordLiberties(ctx, at, records.Update{
		StoppedFleet: stopFleet, Forced: allowed.force, AddedStorage: addedStorage(deployed, o.config),
	}); err != nil {
		return err
	}
	if stopFleet {
		return o.stopFleet(ctx, s, allowed.fleet)
	}
	// The events only refine the outcome, so an update goes ahead without them.
	newest, err := o.stacks(at.region).Newest(ctx, s.ID)
	if awserr.Transient(err) {
		return err
	}
	submission := records.Submission{Stamped: plan.Stamped, LastUpdated: s.Updated, LastEvent: newest.ID}
	// An earlier submission may have gone through unseen, and its token will still be found after its own mark.
	if plan.Stamped && o.record.Submission.LastEvent != "" {
		submission.LastEvent = o.record.Submission.LastEvent
	}
	if err := o.begin(ctx, target, plan, nil, submission); err != nil {
		return err
	}
	return o.submit(ctx, plan)
}

// prepare records what is at the copies' keys, then writes the new copies.
func (o *Operation) prepare(ctx context.Context, target records.Target, plan *builder.Plan) error {
	keys, wanted, err := o.wantedCopies(ctx, target)
	if err != nil {
		return err
	}
	present, err := o.copies.Read(ctx, keys.List())
	if err != nil {
		return err
	}
	// Storing the record, even unchanged, shows whether a duplicate has meanwhile ended the request and put the copies back.
	if err := o.commit(ctx, func(r *records.Request) {
		if r.Backups == nil {
			r.Target, r.Backups, r.Findings = target, present, recorded(plan.Findings)
		}
	}); err != nil {
		return err
	}
	cluster, err := o.records.Cluster(target.StackID).Modify(ctx, func(c *records.Cluster) {
		if o.giveWay(*c) == nil {
			c.Newest = records.Mark{Request: o.token, Since: o.record.Started}
		}
	})
	if err := cmp.Or(err, o.giveWay(cluster)); err != nil {
		return err
	}
	return o.copies.Write(ctx, wanted, present)
}

// giveWay fails a request that a later one has overtaken. A parent that rolls back need not wait for the answer to the
// update that it undoes, which must then neither stop the fleet nor be applied.
func (o *Operation) giveWay(cluster records.Cluster) error {
	if cluster.Newest.Request == o.token || !cluster.Newest.Since.After(o.record.Started) {
		return nil
	}
	return diagnosis.Problem{Cause: "A later request for this resource has overtaken this update, which was not started."}
}

// allowance gathers what the request may do. The parent's rollback may do what the update that it undoes did.
func (o *Operation) allowance(ctx context.Context, at subject, changes []update.Change) (allowance, error) {
	allowed := allowance{force: o.props.ForceUpdate, stopFleet: o.props.StopFleetForUpdate, eraseStorage: o.props.AllowStorageDeletion}
	if o.undoes() && len(changes) > 0 {
		began, err := o.parentBegan(ctx)
		if err != nil {
			return allowed, err
		}
		undone := at.cluster.LastUpdate
		if undone.Time.Before(began) {
			undone = records.Update{}
		}
		allowed.undoing, allowed.stopFleet, allowed.erasable = o.parent.root, undone.StoppedFleet, undone.AddedStorage
		allowed.force = allowed.force || undone.Forced && o.props.APIURL == ""
	}
	allowed.mayForce = o.props.APIURL == ""
	if !slices.ContainsFunc(changes, func(c update.Change) bool { return c.Needs.Has(update.StoppedFleet) }) {
		return allowed, nil
	}
	b, err := o.builder(at.region)
	if err == nil {
		allowed.fleet, err = b.Fleet(ctx, at.stack)
	}
	return allowed, err
}

// recordLiberties stores what an update is about to do, for its rollback.
func (o *Operation) recordLiberties(ctx context.Context, at subject, taken records.Update) error {
	_, err := o.records.Cluster(at.stack.ID).Modify(ctx, func(c *records.Cluster) {
		if o.undoes() {
			return
		}
		taken.Request, taken.Time = o.token, o.Clock.Now()
		if c.LastUpdate.Request == o.token {
			taken.StoppedFleet = taken.StoppedFleet || c.LastUpdate.StoppedFleet
		}
		c.LastUpdate = taken
	})
	return err
}

func addedStorage(deployed, wanted *document.Node) (names []string) {
	if deployed == nil {
		return nil
	}
	for _, entry := range wanted.Get("SharedStorage").Elements() {
		name := entry.Get("Name").Scalar()
		if !slices.ContainsFunc(deployed.Get("SharedStorage").Elements(), func(old *document.Node) bool { return old.Get("Name").Scalar() == name }) {
			names = append(names, name)
		}
	}
	return names
}
