package cleanup

import (
	"context"
	"slices"
	"time"

	"clusterform/internal/clock"
	"clusterform/internal/cluster/nodes"
)

// placementGroupLag is how long a placement group counts as in use after its last instance has gone.
const placementGroupLag = 30 * time.Second

// fleet terminates a cluster's nodes. Its placement groups and security groups are deleted next, and need them gone.
type fleet struct {
	nodes   *nodes.Client
	cluster nodes.Selector
	clock   clock.Clock
	// groupsBusyUntil is when the placement groups can be deleted.
	groupsBusyUntil time.Time
	usesGroups      bool
}

func (f *fleet) pass(ctx context.Context) (progress, error) {
	alive, err := f.nodes.TerminateAlive(ctx, f.cluster)
	f.usesGroups = f.usesGroups || slices.ContainsFunc(alive, func(node nodes.Instance) bool { return node.PlacementGroup != "" })
	if err != nil {
		return unconfirmed, err
	}
	if len(alive) == 0 {
		return f.afterLastNode(), nil
	}
	// Bare metal can take longer to shut down than a function may run.
	if !slices.ContainsFunc(alive, func(node nodes.Instance) bool { return !node.ShuttingDown() }) {
		return irreversible, nil
	}
	return unconfirmed, nil
}

func (f *fleet) afterLastNode() progress {
	if f.usesGroups {
		f.usesGroups, f.groupsBusyUntil = false, f.clock.Now().Add(placementGroupLag)
	}
	if f.clock.Now().Before(f.groupsBusyUntil) {
		return irreversible
	}
	return done
}
