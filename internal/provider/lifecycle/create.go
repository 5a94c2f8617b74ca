package lifecycle

import (
	"context"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/builder"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/parallel"
	"clusterform/internal/provider/copies"
	"clusterform/internal/provider/records"
)

var errDeletedMeanwhile = diagnosis.Problem{Cause: "The resource was deleted while it was being created."}

// create starts a new cluster's stack.
func (o *Operation) create(ctx context.Context, at subject) error {
	target := records.Target{Identity: tags.NewIdentity(at.region, at.name, o.token), New: true}
	if o.record.Target.Adopted {
		return diagnosis.Problem{Cause: "Cluster " + at.name + " was deleted while it was being adopted.", Advice: "Deploy again to create a new one."}
	}
	keys, wanted, err := o.wantedCopies(ctx, target)
	if err != nil {
		return err
	}
	var (
		plan    *builder.Plan
		present []copies.Copy
	)
	if err := parallel.Do(
		func() (err error) { plan, err = o.plan(ctx, at, nil); return err },
		func() (err error) { present, err = o.copies.Read(ctx, keys.List()); return err },
	); err != nil {
		return err
	}
	if err := o.begin(ctx, target, plan, present, records.Submission{Stamped: plan.Stamped}); err != nil {
		return err
	}
	if err := o.copies.Write(ctx, wanted, present); err != nil {
		return err
	}
	return o.submit(ctx, plan)
}

// announce writes the records of a stack that has just been created, and reports whether a Delete has overtaken its
// Create. That Delete writes its mark and then looks for the stack, and this does the reverse, so one sees the other.
func (o *Operation) announce(ctx context.Context) (overtaken bool, err error) {
	if o.announced {
		return false, nil
	}
	target := o.record.Target
	region, _ := target.Identity.Place()
	var resource records.Resource
	err = parallel.Do(
		func() error {
			_, err := o.records.Cluster(target.StackID).Modify(ctx, func(c *records.Cluster) {
				if c.Identity == "" {
					c.Owner, c.Identity, c.Retain = o.owner, target.Identity, o.retains(*c)
					o.rememberDisplaced(c)
				}
			})
			return err
		},
		func() (err error) {
			if o.event.RequestType == customresource.Create {
				resource, err = o.records.Resource(o.owner).Modify(ctx, func(r *records.Resource) { r.Region = region })
			}
			return err
		},
	)
	if err == nil && !resource.Deleted.IsZero() {
		err = o.readParent(ctx, o.home())
		overtaken = err == nil && (resource.Deleted.After(o.record.Started) || o.parent.rollingBack)
	}
	o.announced = err == nil && !overtaken
	return overtaken, err
}
