package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/s3object"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/parallel"
	"clusterform/internal/provider/copies"
	"clusterform/internal/provider/properties"
	"clusterform/internal/provider/records"
)

// settling is how far this invocation has come with what follows a verdict. Another starts from the top.
type settling struct {
	done int
	// troubles are the chores that failed for good.
	troubles []string
	// sequel is a failure that needs someone's attention, and came too late for the reply.
	sequel diagnosis.Problem
}

// settle makes the copies, the records and the fleet agree with the verdict. One chore's failure stops no other,
// and turns a success into a failure.
func (o *Operation) settle(ctx context.Context) error {
	verdict := *o.record.Verdict
	var chores []func(context.Context) error
	switch {
	case o.event.RequestType == customresource.Delete:
	case verdict.Failure == diagnosis.Problem{}:
		chores = append(chores, o.keepCopies, o.restoreFleet)
	default:
		chores = append(chores, o.putBackCopies, o.restoreFleet, o.giveUpTarget)
	}
	for ; o.settling.done < len(chores); o.settling.done++ {
		err := parallel.Do(func() error { return chores[o.settling.done](ctx) })
		if errors.Is(err, errWait) || ctx.Err() != nil || awserr.Transient(err) && !o.outage.lasting() {
			return cmp.Or(err, ctx.Err())
		}
		if o.outage = (outage{}); err != nil {
			o.Log.ErrorContext(ctx, "left undone", "error", o.problem(err).Error())
			o.settling.troubles = append(o.settling.troubles, shorten(o.problem(err).Error()))
		}
	}
	if troubles := diagnosis.Sentences(o.settling.troubles...); troubles != "" && verdict.Failure.Cause == "" {
		verdict.Failure.Cause = "The cluster has the new config, but: " + troubles
	} else if troubles != "" {
		verdict.Failure.Advice = diagnosis.Sentences("Also: "+troubles, verdict.Failure.Advice)
	}
	stuck := o.watched != nil && o.watched.Status == types.StackStatusUpdateRollbackFailed
	if o.record.Reply != nil && (o.settling.troubles != nil || stuck) {
		o.settling.sequel = verdict.Failure
	}
	o.note(ctx, func(r *records.Request) { r.Verdict, r.Settled = &verdict, true })
	return nil
}

// Sequel returns what has gone wrong since the reply was made, such as a fleet that cannot be started again, or nil.
func (o *Operation) Sequel() *customresource.Reply {
	if o.settling.sequel == (diagnosis.Problem{}) {
		return nil
	}
	return o.failedReply(o.settling.sequel)
}

// keepCopies makes sure of the new copies, removes those at keys that the resource no longer names, and records the success.
func (o *Operation) keepCopies(ctx context.Context) error {
	if o.record.Reply != nil {
		// The parent has had FAILED, and its next request decides what the cluster and the copies are to be.
		return nil
	}
	target := o.record.Target
	keys, wanted, err := o.wantedCopies(ctx, target)
	if err != nil {
		return err
	}
	present, err := o.copies.Read(ctx, keys.List())
	if err == nil {
		err = o.copies.Write(ctx, wanted, present)
	}
	if err != nil {
		return err
	}
	file := o.records.Cluster(target.StackID)
	cluster, err := file.Load(ctx)
	if err != nil {
		return err
	}
	disused := slices.DeleteFunc(cluster.Copies, func(at s3object.Location) bool {
		return slices.Contains(keys.List(), at) || at == o.props.Source.Object
	})
	if err := o.withdrawCopies(ctx, copies.Withdrawal{Cluster: target.Identity, Held: disused}, cluster); awserr.Transient(err) {
		return err
	} else if err != nil {
		o.Log.WarnContext(ctx, "cannot remove the copies at their former keys", "error", err)
	}
	_, err = file.Modify(ctx, func(c *records.Cluster) { o.recordSuccess(c, keys) })
	return err
}

func (o *Operation) recordSuccess(c *records.Cluster, keys copies.Keys) {
	target := o.record.Target
	if c.Identity == "" {
		c.Owner, c.Identity = o.owner, target.Identity
	}
	c.Copies, c.Retain = keys.List(), o.retains(*c)
	if _, isStack := stack.ParseID(o.event.PhysicalResourceID); isStack && (target.New || target.Adopted) && o.event.PhysicalResourceID != target.StackID {
		c.Replaces = o.event.PhysicalResourceID
	}
	o.rememberDisplaced(c)
	var source records.Source
	if o.props.Source.InS3() {
		source = records.Source{Digest: o.props.Source.Digest(), Config: o.config.CompactJSON()}
	}
	if source.Digest != c.Source.Digest {
		c.Source, c.PreviousSource = source, c.Source
	}
}

// retains reports whether a Delete with the request's properties leaves a cluster standing.
func (o *Operation) retains(c records.Cluster) bool {
	policy := o.props.DeletionPolicy
	return policy == properties.Retain || policy == "" && c.AdoptedBy != "" || o.malformed() && c.Retain
}

// rememberDisplaced keeps the copies of other clusters that the request has written over, in case those outlive it.
func (o *Operation) rememberDisplaced(c *records.Cluster) {
	for _, backup := range o.record.Backups {
		if cluster := backup.Writer().Cluster; cluster != "" && cluster != o.record.Target.Identity {
			c.Displaced = append(slices.DeleteFunc(c.Displaced, func(d copies.Copy) bool { return d.At == backup.At }), backup)
		}
	}
}

// withdrawCopies removes a cluster's copies, and gives a key back to the cluster that had it before if that still stands.
func (o *Operation) withdrawCopies(ctx context.Context, w copies.Withdrawal, cluster records.Cluster) error {
	for _, displaced := range cluster.Displaced {
		if !slices.Contains(w.Held, displaced.At) && !slices.Contains(w.Tried, displaced.At) {
			continue
		}
		region, name := displaced.Writer().Cluster.Place()
		s, err := o.stacks(region).Describe(ctx, name)
		if err != nil {
			return err
		}
		if !s.Gone() && tags.IdentityOf(s) == displaced.Writer().Cluster {
			w.Survivors = append(w.Survivors, displaced)
		}
	}
	return o.copies.Withdraw(ctx, w)
}

func (o *Operation) putBackCopies(ctx context.Context) error {
	err := o.copies.PutBack(ctx, o.record.Backups, copies.Writer{Cluster: o.record.Target.Identity, Request: o.token})
	if err != nil {
		return fmt.Errorf("the copies may hold the config that failed: %w", err)
	}
	return nil
}

// giveUpTarget lets go of a cluster that a failed request adopted, and deletes one that it created and no Delete will come for.
func (o *Operation) giveUpTarget(ctx context.Context) error {
	target := o.record.Target
	switch {
	case target.Adopted:
		return o.release(ctx, target.StackID)
	case target.StackID == "" || !o.discards() && !o.record.Verdict.Abandoned:
		return nil
	}
	return o.tearDown(ctx, target.StackID)
}
