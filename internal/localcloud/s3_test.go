package localcloud_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"clusterform/internal/localcloud"
)

var bucket, key = aws.String(localcloud.ConfigBucket), aws.String("a/b c")

func TestConditionalWrites(t *testing.T) {
	w := start(t)
	client := s3.NewFromConfig(w.Config())
	put := func(body string, match, noneMatch *string) (*s3.PutObjectOutput, error) {
		return client.PutObject(t.Context(), &s3.PutObjectInput{
			Bucket: bucket, Key: key, Body: strings.NewReader(body), IfMatch: match, IfNoneMatch: noneMatch,
			Metadata: map[string]string{"owner": body},
		})
	}
	remove := func(match *string) error {
		return second(client.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: bucket, Key: key, IfMatch: match}))
	}
	w.refused(second(put("zero", aws.String(`"0"`), nil)), "NoSuchKey")
	one, err := put("one", nil, aws.String("*"))
	w.ok(one, err)
	w.refused(second(put("again", nil, aws.String("*"))), "PreconditionFailed")
	two, err := put("two", one.ETag, nil)
	w.ok(two, err)
	w.refused(second(put("stale", one.ETag, nil)), "PreconditionFailed")

	head, err := client.HeadObject(t.Context(), &s3.HeadObjectInput{Bucket: bucket, Key: key, VersionId: one.VersionId})
	w.ok(head, err)
	w.equal(head.Metadata["owner"], "one")
	w.refused(remove(one.ETag), "PreconditionFailed")
	w.ok(nil, remove(two.ETag))
	w.equal(len(w.Keys(*bucket, "")), 0)
	w.equal(w.Versions(*bucket, "a/"), 3)
}

func TestBucketsHaveARegionAndAnOwner(t *testing.T) {
	w := start(t)
	client := s3.NewFromConfig(w.Config())
	w.AddBucket(localcloud.Bucket{Name: "far", Region: "eu-west-1"})
	w.AddBucket(localcloud.Bucket{Name: "theirs", Owner: "999999999999"})

	_, err := client.GetObject(t.Context(), &s3.GetObjectInput{Bucket: aws.String("far"), Key: key})
	w.refused(err, "PermanentRedirect")
	redirect, _ := errors.AsType[*smithyhttp.ResponseError](err)
	w.equal(redirect.Response.Header.Get("X-Amz-Bucket-Region"), "eu-west-1")
	w.refused(second(client.GetObject(t.Context(), &s3.GetObjectInput{
		Bucket: aws.String("theirs"), Key: key, ExpectedBucketOwner: aws.String(localcloud.Account),
	})), "AccessDenied")
	w.refused(second(client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String("theirs")})), "BucketAlreadyExists")
	w.refused(second(client.GetObject(t.Context(), &s3.GetObjectInput{Bucket: aws.String("new"), Key: key})), "NoSuchBucket")
	w.ok(client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String("new")}))
	w.equal(w.Put("new", "k", nil), "")
}
