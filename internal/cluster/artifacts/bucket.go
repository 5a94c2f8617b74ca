// Package artifacts keeps the files in S3 that a cluster's stack and nodes read.
package artifacts

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/facts"
)

// Account is where a cluster lives.
type Account struct {
	ID, Partition, Region string
}

// DefaultBucket names the bucket that Clusterform shares with pcluster.
func (a Account) DefaultBucket() string {
	return "parallelcluster-" + digest([]byte(a.ID+a.Region)) + "-v1-do-not-delete"
}

// Bucket is the default artifact bucket or a config's CustomS3Bucket.
type Bucket struct {
	Name    string
	s3      *s3.Client
	account Account
	// owner is set for the default bucket, whose name anyone can work out and claim. A custom one may be another account's.
	owner *string
}

// Open returns the named bucket, or the default one for "". It calls nothing.
func Open(cfg aws.Config, account Account, name string) *Bucket {
	bucket := &Bucket{Name: name, account: account, s3: s3.NewFromConfig(cfg, func(options *s3.Options) {
		options.DisableLogOutputChecksumValidationSkipped = true
	})}
	if name == "" || name == account.DefaultBucket() {
		bucket.Name, bucket.owner = account.DefaultBucket(), &account.ID
	}
	return bucket
}

// URL is the address from which CloudFormation reads an object.
func (b *Bucket) URL(key string) string {
	return fmt.Sprintf("https://%s.s3.%s.%s/%s", b.Name, b.account.Region, facts.URLSuffix(b.account.Region), key)
}

// put returns the new object's version id, which is empty in a bucket that keeps no versions.
func (b *Bucket) put(ctx context.Context, key string, body io.ReadSeeker) (string, error) {
	out, err := b.s3.PutObject(ctx, &s3.PutObjectInput{Bucket: &b.Name, Key: &key, Body: body, ExpectedBucketOwner: b.owner})
	if err != nil {
		return "", awserr.Wrap(err, "upload s3://%s/%s", b.Name, key)
	}
	if version := aws.ToString(out.VersionId); version != "null" {
		return version, nil
	}
	return "", nil
}

// get reads the latest version when version is empty.
func (b *Bucket) get(ctx context.Context, key, version string) ([]byte, error) {
	input := &s3.GetObjectInput{Bucket: &b.Name, Key: &key, ExpectedBucketOwner: b.owner}
	if version != "" {
		input.VersionId = &version
	}
	out, err := b.s3.GetObject(ctx, input)
	if err != nil {
		return nil, awserr.Wrap(err, "read s3://%s/%s", b.Name, key)
	}
	defer func() { _ = out.Body.Close() }()
	var body bytes.Buffer
	if _, err := body.ReadFrom(out.Body); err != nil {
		return nil, fmt.Errorf("read s3://%s/%s: %w: %w", b.Name, key, awserr.ErrTransient, err)
	}
	return body.Bytes(), nil
}

// DirectoryName is where a new cluster's files go. The same token gives the same name, so a retry leaves no second one.
func DirectoryName(release, cluster, token string) string {
	// With its hyphen and suffix the last part has at most 63 characters, as the official release's has.
	const longestName = 46
	name := strings.ToLower(cluster)
	return fmt.Sprintf("parallelcluster/%s/clusters/%s-%s", release, name[:min(len(name), longestName)], digest([]byte(token)))
}

// digest returns 16 hexadecimal digits.
func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
