// Package copies keeps a config's JSON and YAML copies at their fixed S3 keys.
//
// Clusters may share keys, as a replacement does with the cluster before it, so each copy's metadata says whose it is.
package copies

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"clusterform/internal/aws/s3object"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/document"
	"clusterform/internal/parallel"
)

const (
	clusterField = "clusterform-cluster"
	requestField = "clusterform-request"
)

// Keys are the places of a cluster's two copies.
type Keys struct{ JSON, YAML s3object.Location }

// List returns both places.
func (k Keys) List() []s3object.Location { return []s3object.Location{k.JSON, k.YAML} }

// Writer is the request that writes copies, and the cluster that they describe.
type Writer struct {
	Cluster tags.Identity
	Request string
}

// Copy is what is at a key, or should be.
type Copy struct {
	At s3object.Location `json:"at"`
	// Object is nil where there is nothing.
	Object *s3object.Object `json:"object,omitempty"`
}

// Writer returns who wrote the copy. It is zero for an object that Clusterform did not write.
func (c Copy) Writer() Writer {
	if c.Object == nil {
		return Writer{}
	}
	return Writer{Cluster: tags.Identity(c.Object.Metadata[clusterField]), Request: c.Object.Metadata[requestField]}
}

// Render returns a config's copies.
func Render(config *document.Node, keys Keys, writer Writer) ([]Copy, error) {
	yaml, err := config.YAML()
	if err != nil {
		return nil, fmt.Errorf("write the config as YAML: %w", err)
	}
	metadata := map[string]string{clusterField: string(writer.Cluster), requestField: writer.Request}
	return []Copy{
		{keys.JSON, &s3object.Object{Body: config.JSON(), ContentType: "application/json", Metadata: metadata}},
		{keys.YAML, &s3object.Object{Body: yaml, ContentType: "application/yaml", Metadata: metadata}},
	}, nil
}

// Store reads and writes copies.
type Store struct{ Objects *s3object.Store }

// Read returns what is at each place.
func (s Store) Read(ctx context.Context, places []s3object.Location) ([]Copy, error) {
	found := make([]Copy, len(places))
	return found, parallel.Each(places, func(i int, at s3object.Location) (err error) {
		found[i], err = s.read(ctx, at)
		return err
	})
}

func (s Store) read(ctx context.Context, at s3object.Location) (Copy, error) {
	object, _, err := s.Objects.Get(ctx, at, "")
	if errors.Is(err, s3object.ErrMissing) {
		return Copy{At: at}, nil
	}
	return Copy{At: at, Object: &object}, err
}

// Write puts each copy in its place, unless the present one there says the same of the same cluster.
func (s Store) Write(ctx context.Context, wanted, present []Copy) error {
	return parallel.Each(wanted, func(_ int, want Copy) error {
		if slices.ContainsFunc(present, func(have Copy) bool {
			return have.At == want.At && have.Writer().Cluster == want.Writer().Cluster && bytes.Equal(have.Object.Body, want.Object.Body)
		}) {
			return nil
		}
		return s.write(ctx, want)
	})
}

func (s Store) write(ctx context.Context, c Copy) error {
	if c.Object == nil {
		return s.Objects.Delete(ctx, c.At)
	}
	return s.Objects.Put(ctx, c.At, *c.Object)
}

// PutBack undoes a writer's work, given what was there before it. What a later request wrote stays.
func (s Store) PutBack(ctx context.Context, before []Copy, writer Writer) error {
	return parallel.Each(before, func(_ int, backup Copy) error {
		present, err := s.read(ctx, backup.At)
		// A Delete that overtook the writer has removed its copy, and did not know what that one had displaced.
		lost := present.Object == nil && backup.Object != nil && backup.Writer().Cluster != writer.Cluster
		if err != nil || present.Writer() != writer && !lost {
			return err
		}
		return s.write(ctx, backup)
	})
}

// Withdrawal is a cluster's leaving of its keys.
type Withdrawal struct {
	Cluster tags.Identity
	// Held are the keys of its last success, where even an object that was edited by hand is its own.
	// At those in Tried, only what it wrote is.
	Held, Tried []s3object.Location
	// Survivors are copies of living clusters, which take the place of its own.
	Survivors []Copy
}

// Withdraw removes a cluster's copies and leaves those of any other.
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
