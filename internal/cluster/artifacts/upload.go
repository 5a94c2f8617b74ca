package artifacts

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/parallel"
)

// An Upload is the object versions written for one attempt at a stack operation. It only ever adds versions, and
// a stack reads by version id or content hash, so no attempt disturbs what another one's stack reads.
type Upload struct {
	bucket  *Bucket
	mutex   sync.Mutex
	written []version
}

type version struct{ key, id string }

// NewUpload starts an attempt.
func (b *Bucket) NewUpload() *Upload { return &Upload{bucket: b} }

// Put writes files by key, concurrently, and returns their version ids by key.
func (u *Upload) Put(ctx context.Context, files map[string][]byte) (map[string]string, error) {
	ids := make(map[string]string, len(files))
	// One failure does not cancel the others, whose versions would then be unknown to Discard.
	err := parallel.Each(slices.Sorted(maps.Keys(files)), func(_ int, key string) error {
		id, err := u.bucket.put(ctx, key, bytes.NewReader(files[key]))
		if err != nil {
			return err
		}
		u.mutex.Lock()
		defer u.mutex.Unlock()
		ids[key], u.written = id, append(u.written, version{key, id})
		return nil
	})
	if err == nil && slices.Contains(slices.Collect(maps.Values(ids)), "") {
		err = u.bucket.unversioned(ctx)
	}
	return ids, err
}

// unversioned says why an upload got no version id. Versioning that has just been enabled takes minutes to propagate.
func (b *Bucket) unversioned(ctx context.Context) error {
	out, err := b.s3.GetBucketVersioning(ctx, &s3.GetBucketVersioningInput{Bucket: &b.Name, ExpectedBucketOwner: b.owner})
	switch {
	case awserr.Transient(err):
		return awserr.Wrap(err, "get the versioning of bucket %s", b.Name)
	case err == nil && out.Status == types.BucketVersioningStatusEnabled:
		return fmt.Errorf("%w: versioning is enabled on bucket %s and has not taken effect yet, which can take 15 minutes",
			awserr.ErrTransient, b.Name)
	}
	return fmt.Errorf("bucket %s keeps no versions, and a cluster reads its config by version: enable versioning on it, "+
		"and allow 15 minutes for that to take effect", b.Name)
}

// Discard removes the versions that Put wrote, and no others.
func (u *Upload) Discard(ctx context.Context) error {
	bucket := u.bucket
	var failures []error
	for _, written := range u.written {
		// S3 calls the one copy of an unversioned object its null version.
		_, err := bucket.s3.DeleteObject(ctx, &s3.DeleteObjectInput{
			Bucket: &bucket.Name, Key: &written.key, VersionId: new(cmp.Or(written.id, "null")), ExpectedBucketOwner: bucket.owner,
		})
		failures = append(failures, awserr.Wrap(err, "remove s3://%s/%s", bucket.Name, written.key))
	}
	u.written = nil
	return errors.Join(failures...)
}
