package lifecycle

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/provider/records"
)

// adopt makes the resource a cluster's owner, without touching the cluster. An ordinary update follows.
func (o *Operation) adopt(ctx context.Context, found subject) error {
	if err := o.disown(ctx, found); err != nil {
		return err
	}
	if err := o.checkAdoption(ctx, found); err != nil {
		return err
	}
	if err := o.commit(ctx, func(r *records.Request) {
		r.Target = records.Target{Identity: found.identity(), StackID: found.stack.ID, Adopted: true}
	}); err != nil {
		return err
	}
	// If a rival adopts the cluster first, the next look at it refuses this request.
	_, err := o.records.Cluster(found.stack.ID).Modify(ctx, func(c *records.Cluster) {
		if c.Owner == found.cluster.Owner && c.AdoptedBy == found.cluster.AdoptedBy {
			*c = records.Cluster{Owner: o.owner, Identity: found.identity(), AdoptedBy: o.token, Retain: true}
		}
	})
	if err == nil {
		o.Log.InfoContext(ctx, "adopted the cluster", "stack", found.stack.ID)
	}
	return err
}

func (o *Operation) checkAdoption(ctx context.Context, found subject) error {
	if found.stack.Version() == "" || found.stack.Name != found.name {
		return diagnosis.Problem{
			Cause:  fmt.Sprintf("Stack %s in %s is not a ParallelCluster cluster, so AdoptExisting cannot take it over.", found.name, found.region),
			Advice: "Check ClusterName and Region.",
		}
	}
	if found.cluster.AdoptedBy == o.token {
		return errDeletedMeanwhile
	}
	if o.ownedElsewhere(found) {
		owner := found.owner()
		holder, err := o.describe(ctx, owner.Parent)
		if err != nil {
			return err
		}
		if !holder.Gone() && holder.Status != types.StackStatusRollbackComplete {
			return diagnosis.Problem{
				Cause:  fmt.Sprintf("Cluster %s is still owned by %s, so AdoptExisting cannot take it over.", found.name, owner),
				Advice: "Set that resource's DeletionPolicy property to Retain and deploy it, remove it from its template, then deploy this again.",
			}
		}
	}
	b, err := o.builder(found.region)
	if err != nil {
		return err
	}
	return b.Accepts(ctx, found.stack)
}

// release records that the resource no longer owns a cluster, which another can then adopt.
func (o *Operation) release(ctx context.Context, stackID string) error {
	_, err := o.records.Cluster(stackID).Modify(ctx, func(c *records.Cluster) {
		if c.Owner == o.owner || c.Owner == (tags.Owner{}) && !o.record.Target.Adopted {
			c.Owner, c.Released = o.owner, true
		}
	})
	return err
}
