package lifecycle

import (
	"cmp"
	"context"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/stack"
	"clusterform/internal/document"
	"clusterform/internal/parallel"
	"clusterform/internal/provider/properties"
	"clusterform/internal/provider/records"
)

// byID looks at the stack that an id names, and at no other of its name. An unreadable record is no error here.
func (r *request) byID(ctx context.Context, stackID string) (subject, error) {
	id, _ := stack.ParseID(stackID)
	found := subject{region: id.Region, name: id.Name}
	err := parallel.Do(
		func() (err error) { found.stack, err = r.account.describe(ctx, stackID); return err },
		func() error {
			found.cluster, found.unreadable = r.account.records.Cluster(stackID).Load(ctx)
			return unlessPermanent(found.unreadable)
		},
	)
	found.ownership = ownershipOf(found, r.owner(), r.token(), owned)
	return found, err
}

// byName is byID for the living stack of a name.
func (r *request) byName(ctx context.Context, region, name string) (found subject, err error) {
	found = subject{region: region, name: name}
	if found.stack, err = r.account.stacks(region).Describe(ctx, name); found.stack == nil {
		return found, err
	}
	found.cluster, found.unreadable = r.account.records.Cluster(found.stack.ID).Load(ctx)
	older := foreign
	if r.is(customresource.Update) {
		older = leftover
	}
	found.ownership = ownershipOf(found, r.owner(), r.token(), older)
	return found, unlessPermanent(found.unreadable)
}

// byPhysicalID returns the cluster that the event's id stands for, given the properties that it was issued for.
// Its ownership is foreign if there is none.
func (r *request) byPhysicalID(ctx context.Context, props properties.Properties) (subject, error) {
	id := parsePhysicalID(r.event.PhysicalResourceID)
	var (
		resource   records.Resource
		unreadable error
	)
	switch {
	case id.kind == ofStack:
		return r.byID(ctx, r.event.PhysicalResourceID)
	case id.kind == madeNothing:
		return subject{}, nil
	case id.name == "":
		if resource, unreadable = r.resourceFile().Load(ctx); unlessPermanent(unreadable) != nil {
			return subject{}, unreadable
		}
		if id.region, id.name = r.lastRegion(ctx, props, resource), props.ClusterName; id.region == "" || id.name == "" {
			return subject{}, nil
		}
	}
	found, err := r.byName(ctx, id.region, id.name)
	if found.stack != nil {
		found.unreadable = cmp.Or(found.unreadable, unreadable)
	}
	if found.ownership = foreign; id.standsFor(r.event.PhysicalResourceID, found, r.owner(), resource) {
		found.ownership = owned
	}
	return found, err
}

// lastRegion returns the region that a Create with these properties used, or "" if it cannot have got that far.
func (r *request) lastRegion(ctx context.Context, props properties.Properties, resource records.Resource) string {
	if known := cmp.Or(props.Region, resource.Region); known != "" {
		return known
	}
	var config *document.Node
	if !props.Source.InS3() {
		if config, _ = props.Source.NewConfig(nil, r.MemorySize); config == nil {
			return ""
		}
	} else if object, _, err := r.account.objects.Get(ctx, props.Source.Object, props.Source.Version); err == nil {
		config, _ = props.Source.NewConfig(object.Body, r.MemorySize)
	}
	region, _ := props.RegionOf(config, r.AWS.Region)
	return region
}

// survey is what an Update observes first.
type survey struct {
	// current is the resource's cluster. It is zero if there has never been one.
	current  subject
	resource records.Resource
	// currentErr and resourceErr are permanent errors, in spite of which a rollback may still succeed.
	currentErr, resourceErr error
}

func (r *request) survey(ctx context.Context) (s survey, err error) {
	former, invalid := properties.Parse(r.event.OldResourceProperties)
	if invalid != nil {
		former = r.props
	}
	err = parallel.Do(
		func() error { return r.parent.read(ctx) },
		func() error {
			s.current, s.currentErr = r.byPhysicalID(ctx, former)
			return unlessPermanent(s.currentErr)
		},
		func() error {
			s.resource, s.resourceErr = r.resourceFile().Load(ctx)
			return unlessPermanent(s.resourceErr)
		},
	)
	s.currentErr = cmp.Or(s.currentErr, s.current.unreadable)
	if parsePhysicalID(r.event.PhysicalResourceID).kind != ofStack && s.current.ownership != owned {
		s.current = subject{}
	}
	return s, err
}
