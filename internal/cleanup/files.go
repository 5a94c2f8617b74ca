package cleanup

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"clusterform/internal/aws/awserr"
)

const (
	objectsPerDelete = 1000
	// clusterDirectory is the only kind of place that is ever erased. All else in the bucket is shared.
	clusterDirectory = "parallelcluster/?*/clusters/?*"
)

type s3API interface {
	s3.ListObjectVersionsAPIClient
	DeleteObjects(context.Context, *s3.DeleteObjectsInput, ...func(*s3.Options)) (*s3.DeleteObjectsOutput, error)
}

// files erases every version of everything in a cluster's directory.
type files struct {
	api            s3API
	bucket, prefix string
}

func newFiles(api s3API, bucket, directory string) (job, error) {
	if bucket == "" {
		return nil, errors.New("erase the cluster's files: ResourcesS3Bucket has no value")
	}
	if own, _ := path.Match(clusterDirectory, directory); !own || path.Clean(directory) != directory {
		return nil, fmt.Errorf("erase the cluster's files: ArtifactS3RootDirectory %q is not of the form "+
			"parallelcluster/RELEASE/clusters/NAME, so nothing was erased", directory)
	}
	return &files{api: api, bucket: bucket, prefix: directory + "/"}, nil
}

func (f *files) pass(ctx context.Context) (progress, error) {
	found, err := f.list(ctx)
	if awserr.Code(err) == "NoSuchBucket" || err == nil && len(found) == 0 {
		return done, nil
	}
	if err != nil {
		return unconfirmed, awserr.Wrap(err, "list s3://%s/%s", f.bucket, f.prefix)
	}
	for batch := range slices.Chunk(found, objectsPerDelete) {
		if err := f.erase(ctx, batch); err != nil {
			return unconfirmed, err
		}
	}
	return unconfirmed, nil
}

func (f *files) list(ctx context.Context) ([]types.ObjectIdentifier, error) {
	var found []types.ObjectIdentifier
	pages := s3.NewListObjectVersionsPaginator(f.api, &s3.ListObjectVersionsInput{Bucket: &f.bucket, Prefix: &f.prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, version := range page.Versions {
			found = append(found, types.ObjectIdentifier{Key: version.Key, VersionId: version.VersionId})
		}
		for _, marker := range page.DeleteMarkers {
			found = append(found, types.ObjectIdentifier{Key: marker.Key, VersionId: marker.VersionId})
		}
	}
	return found, nil
}

func (f *files) erase(ctx context.Context, batch []types.ObjectIdentifier) error {
	out, err := f.api.DeleteObjects(ctx, &s3.DeleteObjectsInput{
		Bucket: &f.bucket, Delete: &types.Delete{Objects: batch, Quiet: aws.Bool(true)},
	})
	if err != nil {
		return awserr.Wrap(err, "erase s3://%s/%s", f.bucket, f.prefix)
	}
	// S3 answers 200 even when it has refused every object. The next pass takes those that it only failed on.
	for _, refusal := range out.Errors {
		if code := aws.ToString(refusal.Code); code != "InternalError" && code != "SlowDown" && code != "NoSuchVersion" {
			return fmt.Errorf("erase s3://%s/%s: %s: %s", f.bucket, aws.ToString(refusal.Key), code, aws.ToString(refusal.Message))
		}
	}
	return nil
}
