package lifecycle

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/provider/records"
)

const notShared = "cannot use the record in the cluster's artifact directory, through which other providers see its owner"

// adopt makes the resource a cluster's owner, without touching the cluster. An ordinary update follows.
func (p *preparer) adopt(ctx context.Context, found subject) (result, error) {
	if err := p.disown(ctx, found); err != nil {
		return wait, err
	}
	shared, err := p.locate.sharedOwner(ctx, found)
	if err == nil {
		err = p.checkAdoption(ctx, found, shared)
	}
	if err == nil {
		err = p.ledger.save(ctx, func(r *records.Request) {
			r.Target = records.Target{Identity: found.identity(), StackID: found.stack.ID, Adopted: true}
		})
	}
	if err == nil {
		err = p.registry.register(ctx, records.Update{Reach: records.Replacement})
	}
	if err != nil {
		return wait, err
	}
	// If a rival adopts the cluster first, the next look at it refuses this request.
	lost := false
	err = p.account.share(ctx, found.stack, func(s *records.Shared) {
		if lost = s.Owner != p.owner() && (s.Owner != shared.Owner || s.Released != shared.Released); !lost {
			s.Owner, s.Released = p.owner(), false
		}
	})
	if err := p.optional(ctx, notShared, err); err != nil || lost {
		return wait, err
	}
	_, err = p.account.records.Cluster(found.stack.ID).Modify(ctx, func(c *records.Cluster) {
		if c.Owner == found.cluster.Owner && c.AdoptedBy == found.cluster.AdoptedBy {
			*c = records.Cluster{
				Owner: p.owner(), Identity: found.identity(), AdoptedBy: p.token(), Retain: true, Diverged: c.Diverged,
				Copies: c.Copies, OtherKeys: c.OtherKeys, Displaced: c.Displaced, RestorePolicy: c.RestorePolicy,
			}
		}
	})
	if err == nil {
		p.Log.InfoContext(ctx, "adopted the cluster", "stack", found.stack.ID)
	}
	return proceed, err
}

func (p *preparer) checkAdoption(ctx context.Context, found subject, shared records.Shared) error {
	if found.stack.Version() == "" || found.stack.Name != found.name {
		return diagnosis.Problem{
			Cause:  fmt.Sprintf("Stack %s in %s is not a ParallelCluster cluster, so AdoptExisting cannot take it over.", found.name, found.region),
			Advice: "Check ClusterName and Region.",
		}
	}
	if found.cluster.AdoptedBy == p.token() {
		return errDeletedMeanwhile
	}
	if other := found.otherOwner(p.owner(), shared); other != (tags.Owner{}) {
		holder, err := p.account.describe(ctx, other.Parent)
		if err != nil {
			return err
		}
		if !holder.Gone() && holder.Status != types.StackStatusRollbackComplete {
			return diagnosis.Problem{
				Cause:  fmt.Sprintf("Cluster %s is still owned by %s, so AdoptExisting cannot take it over.", found.name, other),
				Advice: "Set that resource's DeletionPolicy property to Retain and deploy it, remove it from its template, then deploy this again.",
			}
		}
	}
	b, err := p.account.builder(found.region, p.props)
	if err != nil {
		return err
	}
	return b.Accepts(ctx, found.stack)
}

// release records that the resource no longer owns a cluster, which another can then adopt. tagged says that it may
// own it by its tags alone.
func (r *request) release(ctx context.Context, stackID string, tagged bool) error {
	isOwn := func(owner tags.Owner) bool { return owner == r.owner() || owner == (tags.Owner{}) && tagged }
	s, err := r.account.describe(ctx, stackID)
	if err == nil {
		err = r.account.share(ctx, s, func(shared *records.Shared) {
			if isOwn(shared.Owner) {
				shared.Owner, shared.Released = r.owner(), true
			}
		})
	}
	if err := r.optional(ctx, notShared, err); err != nil {
		return err
	}
	_, err = r.account.records.Cluster(stackID).Modify(ctx, func(c *records.Cluster) {
		if isOwn(c.Owner) {
			c.Owner, c.Released = r.owner(), true
		}
	})
	return err
}
