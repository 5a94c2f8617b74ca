package copies

import (
	"context"
	"slices"

	"clusterform/internal/aws/s3object"
	"clusterform/internal/cluster/tags"
)

// maxDisplaced bounds the bytes that are kept for one key. The oldest copies go first.
const maxDisplaced = 2 * maxCompressed

// Sharing is what a Store needs to know of the clusters that share a key. It is called concurrently.
type Sharing interface {
	// Modify changes a key's displaced copies atomically, and returns the result.
	Modify(ctx context.Context, at s3object.Location, change func(*Displaced)) (Displaced, error)
	// Uses reports whether a cluster exists and has not moved to other keys.
	Uses(ctx context.Context, cluster tags.Identity, at s3object.Location) (bool, error)
}

// Displaced are the copies at one key that another cluster overwrote, oldest first.
type Displaced []Copy

func of(cluster tags.Identity) func(Copy) bool {
	return func(c Copy) bool { return c.Writer().Cluster == cluster }
}

func (d *Displaced) has(cluster tags.Identity) bool { return slices.ContainsFunc(*d, of(cluster)) }

func (d *Displaced) drop(cluster tags.Identity) { *d = slices.DeleteFunc(*d, of(cluster)) }

// push adds a copy as the newest. Its cluster's previous one stays too, since this one's request may still fail.
func (d *Displaced) push(added Copy) {
	kept, size, previous := Displaced{added}, len(added.Object.Body), false
	for _, c := range slices.Backward(*d) {
		sameCluster := c.Writer().Cluster == added.Writer().Cluster
		if c.Writer() == added.Writer() || sameCluster && previous {
			continue
		}
		if size += len(c.Object.Body); size <= maxDisplaced {
			kept, previous = append(kept, c), previous || sameCluster
		}
	}
	slices.Reverse(kept)
	*d = kept
}

// include adds a copy as the oldest, unless its cluster has one.
func (d *Displaced) include(c Copy) {
	if !d.has(c.Writer().Cluster) {
		*d = slices.Insert(*d, 0, c)
	}
}

// undo takes out what a failed request wrote, and makes sure of what it overwrote.
func (d *Displaced) undo(writer Writer, backup Copy) {
	owner := backup.Writer().Cluster
	switch i := slices.IndexFunc(*d, func(c Copy) bool { return c.Writer() == writer }); {
	case i >= 0 && owner == writer.Cluster:
		(*d)[i] = backup
	case i >= 0:
		*d = slices.Delete(*d, i, i+1)
	}
	if owner != "" && owner != writer.Cluster {
		d.include(backup)
	}
}
