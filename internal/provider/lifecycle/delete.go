package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/cluster/teardown"
	"clusterform/internal/document"
	"clusterform/internal/provider/copies"
	"clusterform/internal/provider/properties"
	"clusterform/internal/provider/records"
)

// delete needs no config, and bears with properties that failed a Create.
func (o *Operation) delete(ctx context.Context) error {
	if o.record.Target.StackID == "" {
		return o.chooseWhatToDelete(ctx)
	}
	target := o.record.Target
	if err := o.tearDown(ctx, target.StackID); err != nil {
		return err
	}
	cluster, err := o.records.Cluster(target.StackID).Load(ctx)
	if err != nil {
		return err
	}
	withdrawal := copies.Withdrawal{Cluster: target.Identity, Held: cluster.Copies}
	region, _ := target.Identity.Place()
	if keys, err := o.props.Keys(o.Bucket, region); err == nil && !o.malformed() {
		withdrawal.Tried = keys.List()
	}
	if err := o.withdrawCopies(ctx, withdrawal, cluster); err != nil {
		return fmt.Errorf("the cluster is deleted, but not its copies: %w", err)
	}
	return o.conclude(ctx, records.Verdict{Notice: o.leftBehind(ctx)})
}

// chooseWhatToDelete sets the target, or ends a request that has nothing to delete.
func (o *Operation) chooseWhatToDelete(ctx context.Context) error {
	found, keep, err := o.deletionSubject(ctx)
	if err != nil {
		return err
	}
	o.watched = found.stack
	next := decide(o.situation(found))
	if next == actLeave {
		o.Log.InfoContext(ctx, "the resource owns no cluster to delete")
		return o.conclude(ctx, records.Verdict{})
	}
	stackID := o.event.PhysicalResourceID
	if found.stack != nil {
		stackID = found.stack.ID
	}
	if keep = keep || o.retains(found.cluster); !keep && found.cluster.AdoptedBy != "" {
		if keep, err = o.parentUndoes(ctx); err != nil {
			return err
		}
	}
	switch {
	case keep:
		if err := o.release(ctx, stackID); err != nil {
			return err
		}
		o.Log.InfoContext(ctx, "retained the cluster and its copies", "stack", stackID)
		return o.conclude(ctx, records.Verdict{})
	case next == actWait && !found.stack.Protected:
		o.Log.InfoContext(ctx, "waiting for another operation", "status", found.stack.Status)
		return o.wait(ctx)
	case !found.stack.Gone():
		if _, err := o.deployedConfig(ctx, found.stack); err != nil {
			return err
		}
	}
	return o.commit(ctx, func(r *records.Request) { r.Target = records.Target{Identity: found.identity(), StackID: stackID} })
}

// deletionSubject finds the cluster that a Delete's id stands for. keep says that it may only be released.
func (o *Operation) deletionSubject(ctx context.Context) (found subject, keep bool, err error) {
	id := parsePhysicalID(o.event.PhysicalResourceID)
	switch {
	case id.kind == ofStack:
		found, err = o.byID(ctx, o.event.PhysicalResourceID)
		return found, false, err
	case id.kind == madeNothing, id.kind == invented && o.malformed():
		return subject{}, false, nil
	case id.kind == invented && o.props.DeletionPolicy != properties.Retain:
		// The Create may still be running, and finds this mark if it has not started the stack yet.
		if _, err := o.records.Resource(o.owner).Modify(ctx, func(r *records.Resource) { r.Deleted = o.record.Started }); err != nil {
			return subject{}, false, err
		}
	}
	return o.withoutStackID(ctx, id, o.props)
}

// withoutStackID finds the resource's cluster by name and tags, for an id that is no stack's. adopted says that the
// Create behind that id did not create it.
func (o *Operation) withoutStackID(ctx context.Context, id physicalID, props properties.Properties) (found subject, adopted bool, err error) {
	var resource records.Resource
	if id.kind == invented {
		if resource, err = o.records.Resource(o.owner).Load(ctx); err != nil {
			return subject{}, false, err
		}
		id.region, id.name = o.lastRegion(ctx, props, resource), props.ClusterName
	}
	if id.region == "" || id.name == "" {
		return subject{}, false, nil
	}
	if found, err = o.byName(ctx, id.region, id.name); err != nil {
		return subject{}, false, err
	}
	made := tags.RequestOf(found.stack) == id.token || found.cluster.AdoptedBy == id.token
	if found.standing = foreign; o.owns(found) && (id.kind == invented || made) && (found.stack.ID != resource.Disowned || found.cluster.AdoptedBy != "") {
		found.standing = held
	}
	return found, found.cluster.AdoptedBy != "", nil
}

// lastRegion returns the region that a Create with these properties used, or "" if it cannot have got that far.
func (o *Operation) lastRegion(ctx context.Context, props properties.Properties, resource records.Resource) string {
	var (
		config *document.Node
		err    error
	)
	if !props.Source.InS3() {
		config, err = props.Source.Config(nil)
	} else if known := cmp.Or(props.Region, resource.Region); known != "" {
		return known
	} else if object, _, fetchErr := o.objects.Get(ctx, props.Source.Object, props.Source.Version); fetchErr == nil {
		config, _ = props.Source.Config(object.Body)
	}
	if err != nil {
		return ""
	}
	region, _ := props.RegionOf(config, o.AWS.Region)
	return region
}

// formerProperties are those that an Update's physical id was issued for, as far as they are known.
func (o *Operation) formerProperties() properties.Properties {
	if former, err := properties.Parse(o.event.OldResourceProperties); err == nil {
		return former
	}
	return o.props
}

// tearDown returns nil once a stack and its compute nodes are gone.
func (o *Operation) tearDown(ctx context.Context, stackID string) error {
	id, _ := stack.ParseID(stackID)
	if o.deletion == nil {
		options := teardown.Options{
			Token: o.token, Force: o.props.ForceDelete, Poll: o.Poll, Clock: o.Clock, Log: o.Log, Diagnosis: o.diagnosis(id.Region),
			OnEvent: func(e stack.Event) { o.logEvent(ctx, e) },
		}
		if !options.Force {
			options.ForceAdvice = "Clusterform does that itself if the resource has ForceDelete: true, which a parent that is DELETE_FAILED can no longer be given."
		}
		o.deletion = teardown.New(o.in(id.Region), stackID, options)
	}
	done, err := o.deletion.Step(ctx, o.hurried())
	if o.watched = cmp.Or(o.deletion.Stack, o.watched); err == nil && !done {
		return errWait
	}
	return err
}

func (o *Operation) leftBehind(ctx context.Context) string {
	var left []string
	for _, r := range o.deletion.LeftBehind(ctx) {
		o.Log.WarnContext(ctx, "left behind", "resource", r.LogicalID, "type", r.Type, "id", r.PhysicalID)
		left = append(left, fmt.Sprintf("%s (%s) %s", r.LogicalID, r.Type, r.PhysicalID))
	}
	if left == nil {
		return ""
	}
	return diagnosis.Sentences("The forced delete left these resources behind: "+strings.Join(left, ", "), "Delete them by hand")
}
