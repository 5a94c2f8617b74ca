package lifecycle

import (
	"cmp"
	"context"
	"fmt"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/parallel"
	"clusterform/internal/provider/records"
)

// subject is the stack that a request has to do with, or the place for one.
type subject struct {
	region, name string
	// stack is nil if there is none.
	stack    *stack.Stack
	cluster  records.Cluster
	standing standing
}

func (s subject) owner() tags.Owner { return cmp.Or(s.cluster.Owner, tags.OwnerOf(s.stack)) }

func (s subject) identity() tags.Identity {
	if s.stack == nil {
		return s.cluster.Identity
	}
	return tags.IdentityOf(s.stack)
}

func (o *Operation) owns(s subject) bool { return s.owner() == o.owner && !s.cluster.Released }

// ownedElsewhere reports whether another resource has the cluster, and has not let it go.
func (o *Operation) ownedElsewhere(s subject) bool {
	return s.owner() != (tags.Owner{}) && s.owner() != o.owner && !s.cluster.Released
}

func (o *Operation) situation(s subject) situation {
	at := situation{request: o.event.RequestType, standing: s.standing, mayAdopt: o.props.AdoptExisting, continued: o.record.ContinuedRollback}
	if s.stack != nil {
		at.status = s.stack.Status
	}
	return at
}

// byID looks at the stack that an id names, and at no other of its name.
func (o *Operation) byID(ctx context.Context, stackID string) (subject, error) {
	id, _ := stack.ParseID(stackID)
	found, stacks := subject{region: id.Region, name: id.Name}, o.stacks(id.Region)
	err := parallel.Do(
		func() (err error) { found.stack, err = stacks.Describe(ctx, stackID); return err },
		func() (err error) { found.cluster, err = o.records.Cluster(stackID).Load(ctx); return err },
	)
	if o.owns(found) {
		found.standing = held
	}
	return o.asThisRequestLeftIt(found), err
}

// byName looks at the living stack of a name. It reads the parent meanwhile, which a create needs next.
func (o *Operation) byName(ctx context.Context, region, name string) (subject, error) {
	found, stacks, home := subject{region: region, name: name}, o.stacks(region), o.home()
	err := parallel.Do(
		func() (err error) { found.stack, err = stacks.Describe(ctx, name); return err },
		func() error { return o.readParent(ctx, home) },
	)
	if err != nil || found.stack == nil {
		return found, err
	}
	if found.cluster, err = o.records.Cluster(found.stack.ID).Load(ctx); o.owns(found) && o.event.RequestType == customresource.Update {
		found.standing = leftover
	}
	return o.asThisRequestLeftIt(found), err
}

func (o *Operation) asThisRequestLeftIt(s subject) subject {
	switch {
	case tags.RequestOf(s.stack) == o.token:
		s.standing = created
	case s.cluster.AdoptedBy == o.token && o.owns(s):
		s.standing = adopted
	}
	return s
}

// locate reads the config, and finds the stack that a Create or an Update is to bring in line with it.
func (o *Operation) locate(ctx context.Context) (subject, error) {
	current, err := o.current(ctx)
	if err == nil {
		err = o.readConfig(ctx, current.cluster)
	}
	if err != nil {
		return subject{}, err
	}
	region, err := o.props.RegionOf(o.config, o.AWS.Region)
	if err == nil {
		_, err = o.props.Keys(o.Bucket, region)
	}
	if err != nil {
		return subject{}, mistake{err}
	}
	name := o.props.ClusterName
	switch {
	case current.name == "":
	case current.name != name || current.region != region:
		return o.replacement(ctx, current, region, name)
	case !current.stack.Gone():
		return current, nil
	}
	return o.byName(ctx, region, name)
}

// current returns the cluster that an Update's id stands for. It is zero if there has never been one.
func (o *Operation) current(ctx context.Context) (subject, error) {
	if o.event.RequestType != customresource.Update {
		return subject{}, nil
	}
	if err := o.readParent(ctx, o.home()); err != nil {
		return subject{}, err
	}
	if o.record.Rollback == nil {
		o.record.Rollback = &o.parent.rollingBack
	}
	id := parsePhysicalID(o.event.PhysicalResourceID)
	switch id.kind {
	case ofStack:
		return o.byID(ctx, o.event.PhysicalResourceID)
	case madeNothing:
		return subject{}, nil
	}
	found, _, err := o.withoutStackID(ctx, id, o.formerProperties())
	if err != nil || found.standing != held {
		return subject{}, err
	}
	return found, nil
}

// replacement returns the place of a cluster with a new name or region.
func (o *Operation) replacement(ctx context.Context, current subject, region, name string) (subject, error) {
	// Going back to the cluster that the current one replaced, while that still stands, erases nothing that was there before.
	if former, _ := stack.ParseID(current.cluster.Replaces); former.Name == name && former.Region == region {
		found, err := o.byID(ctx, current.cluster.Replaces)
		if err != nil || found.standing == held && !found.stack.Gone() && (o.undoes() || o.props.AllowReplacement || found.stack.Updatable()) {
			return found, err
		}
	}
	if !o.props.AllowReplacement {
		return subject{}, diagnosis.Problem{
			Cause: fmt.Sprintf("Going from cluster %s in %s to %s in %s would replace the cluster, which erases its data.",
				current.name, current.region, name, region),
			Advice: "Keep ClusterName and Region as they were, or set AllowReplacement to true.",
		}
	}
	return o.byName(ctx, region, name)
}
