package lifecycle

import (
	"context"
	"fmt"
	"slices"

	"clusterform/internal/aws/s3object"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/provider/copies"
	"clusterform/internal/provider/records"
)

// copyTransaction keeps the config's copies in step with the cluster: it writes them before the stack operation, and
// commits them or puts them back after it. The backups are in the request's record.
type copyTransaction struct {
	*request
	// restored says that this invocation has put the backups back.
	restored bool
}

func (t *copyTransaction) store() copies.Store { return t.account.records.Copies(t.AWS) }

func (r *request) copyKeys(target records.Target) (copies.Keys, error) {
	region, _ := target.Identity.Place()
	return r.props.Keys(r.Bucket, region)
}

// read returns what is at the target's keys.
func (t *copyTransaction) read(ctx context.Context, target records.Target) ([]copies.Copy, error) {
	keys, err := t.copyKeys(target)
	if err != nil {
		return nil, err
	}
	return t.store().Read(ctx, keys.List())
}

// begin is an intent's first change, once it is in the request's record. It registers the update, and writes the copies.
func (t *copyTransaction) begin(ctx context.Context, next intent) error {
	if err := t.registry.register(ctx, next.update); err != nil {
		return err
	}
	keys, err := t.copyKeys(next.target)
	if err != nil {
		return err
	}
	// Whatever becomes of this request, a later one finds the copies at keys that are new to the cluster.
	if fresh := without(keys.List(), next.cluster.Copies); len(fresh) > 0 && !next.target.New {
		if _, err := t.account.records.Cluster(next.target.StackID).Modify(ctx, func(c *records.Cluster) {
			c.OtherKeys = append(without(c.OtherKeys, fresh), fresh...)
		}); err != nil {
			return err
		}
	}
	return t.write(ctx, next.target, keys, next.present)
}

func (t *copyTransaction) write(ctx context.Context, target records.Target, keys copies.Keys, present []copies.Copy) error {
	config, err := t.config.wanted(ctx)
	if err != nil {
		return err
	}
	wanted, err := copies.Render(config, keys, copies.Writer{Cluster: target.Identity, Request: t.token()})
	if err != nil {
		return err
	}
	return t.store().Write(ctx, wanted, present)
}

// commit makes sure of the new copies, and removes those at keys that the resource no longer names.
func (t *copyTransaction) commit(ctx context.Context) error {
	target := t.record().Target
	keys, err := t.copyKeys(target)
	if err != nil {
		return err
	}
	present, err := t.read(ctx, target)
	if err == nil {
		err = t.write(ctx, target, keys, present)
	}
	if err != nil {
		return err
	}
	file := t.account.records.Cluster(target.StackID)
	cluster, err := file.Load(ctx)
	if err != nil {
		return err
	}
	inUse := append(keys.List(), t.props.Source.Object)
	removal := copies.Removal{
		Cluster: target.Identity, Held: without(cluster.Copies, inUse), Tried: without(cluster.OtherKeys, inUse), Displaced: cluster.Displaced,
	}
	var remaining []s3object.Location
	if err = t.store().Remove(ctx, removal); err != nil {
		remaining = slices.Concat(removal.Held, removal.Tried)
	}
	if err := t.optional(ctx, "cannot remove the copies at their former keys", err); err != nil {
		return err
	}
	_, err = file.Modify(ctx, func(c *records.Cluster) {
		c.Copies, c.OtherKeys = keys.List(), append(without(c.OtherKeys, slices.Concat(cluster.OtherKeys, remaining)), remaining...)
	})
	return err
}

// putBack undoes what the request with that token wrote.
func (t *copyTransaction) putBack(ctx context.Context, backups []copies.Copy, target records.Target, token string) error {
	if t.restored {
		return nil
	}
	if err := t.store().PutBack(ctx, backups, copies.Writer{Cluster: target.Identity, Request: token}); err != nil {
		return fmt.Errorf("the copies may hold a config that is not running: %w", err)
	}
	t.restored = true
	return nil
}

// refresh writes a cluster's deployed config over the copies of its last success, where those are still its own.
func (t *copyTransaction) refresh(ctx context.Context, s *stack.Stack) error {
	cluster, err := t.account.records.Cluster(s.ID).Load(ctx)
	if err != nil || len(cluster.Copies) != 2 {
		return err
	}
	config, err := t.config.running(ctx, s)
	if err != nil {
		return err
	}
	present, err := t.store().Read(ctx, cluster.Copies)
	if err != nil {
		return err
	}
	writer := copies.Writer{Cluster: tags.IdentityOf(s), Request: t.token()}
	wanted, err := copies.Render(config, copies.Keys{JSON: cluster.Copies[0], YAML: cluster.Copies[1]}, writer)
	if err != nil {
		return err
	}
	return t.store().Write(ctx, slices.DeleteFunc(wanted, func(want copies.Copy) bool {
		return !slices.ContainsFunc(present, func(have copies.Copy) bool { return have.At == want.At && have.Writer().Cluster == writer.Cluster })
	}), present)
}

// remove deletes the copies of a cluster that is gone. It returns their keys even if it fails.
func (t *copyTransaction) remove(ctx context.Context, target records.Target, cluster records.Cluster) ([]s3object.Location, error) {
	removal := copies.Removal{Cluster: target.Identity, Held: cluster.Copies, Tried: cluster.OtherKeys, Displaced: cluster.Displaced}
	if keys, err := t.copyKeys(target); err == nil && !t.malformed() {
		removal.Tried = append(keys.List(), without(removal.Tried, keys.List())...)
	}
	return append(without(removal.Held, removal.Tried), removal.Tried...), t.store().Remove(ctx, removal)
}

func without(keys, others []s3object.Location) []s3object.Location {
	return slices.DeleteFunc(slices.Clone(keys), func(at s3object.Location) bool { return slices.Contains(others, at) })
}
