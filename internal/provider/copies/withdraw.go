package copies

import (
	"context"
	"slices"
	"sync"

	"clusterform/internal/aws/s3object"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/parallel"
)

// Withdrawal is a cluster's leaving of its keys.
type Withdrawal struct {
	Cluster tags.Identity
	// Held are the keys of its last success, where even an object that was edited by hand is its own.
	// At those in Tried, only what it wrote is.
	Held, Tried []s3object.Location
	// Survivors are copies of living clusters, which take the place of its own.
	Survivors []Copy
}

// Withdraw is superseded by Remove.
func (s Store) Withdraw(ctx context.Context, w Withdrawal) error {
	places := slices.Clone(w.Held)
	for _, at := range w.Tried {
		if !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	return parallel.Each(places, func(_ int, at s3object.Location) error {
		present, err := s.read(ctx, at)
		if err != nil || present.Object == nil {
			return err
		}
		if author := present.Writer().Cluster; author != w.Cluster && (author != "" || !slices.Contains(w.Held, at)) {
			return nil
		}
		if i := slices.IndexFunc(w.Survivors, func(c Copy) bool { return c.At == at }); i >= 0 {
			return s.write(ctx, w.Survivors[i])
		}
		return s.Objects.Delete(ctx, at)
	})
}

type unshared struct{ keys sync.Map }

func (u *unshared) Modify(_ context.Context, at s3object.Location, change func(*Displaced)) (Displaced, error) {
	d, _ := u.keys.LoadOrStore(at, new(Displaced))
	change(d.(*Displaced))
	return *d.(*Displaced), nil
}

func (u *unshared) Uses(context.Context, tags.Identity, s3object.Location) (bool, error) {
	return true, nil
}
