package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/facts"
)

// upload puts the provider's template and code, and the trial's script, in a new bucket. It returns the template's URL.
func (c *check) upload(ctx context.Context) (string, error) {
	zips, _ := filepath.Glob(filepath.Join(c.directory, "*.zip"))
	template, err := os.ReadFile(filepath.Join(c.directory, "template.yaml"))
	if err != nil || len(zips) != 1 {
		return "", fmt.Errorf("%s does not hold a template and one zip: run make package", c.directory)
	}
	code, err := os.ReadFile(zips[0])
	if err != nil {
		return "", err
	}
	client, name, key := s3.NewFromConfig(c.aws), c.name+"-"+strings.ToLower(rand.Text()[:12]), filepath.Base(zips[0])
	input := &s3.CreateBucketInput{Bucket: &name}
	if c.aws.Region != "us-east-1" {
		input.CreateBucketConfiguration = &types.CreateBucketConfiguration{LocationConstraint: types.BucketLocationConstraint(c.aws.Region)}
	}
	if _, err := client.CreateBucket(context.WithoutCancel(ctx), input); err != nil {
		return "", awserr.Wrap(err, "create bucket %s", name)
	}
	c.bucket = name
	template = bytes.Replace(template, []byte("CodeUri: "+key), []byte("CodeUri: s3://"+name+"/"+key), 1)
	for key, body := range map[string][]byte{key: code, "template.yaml": template, "exit.sh": []byte(exitScript)} {
		if _, err := client.PutObject(ctx, &s3.PutObjectInput{Bucket: &name, Key: &key, Body: bytes.NewReader(body)}); err != nil {
			return "", awserr.Wrap(err, "write s3://%s/%s", name, key)
		}
	}
	return fmt.Sprintf("https://%s.s3.%s.%s/template.yaml", name, c.aws.Region, facts.URLSuffix(c.aws.Region)), nil
}

// keys returns the first page of a prefix's objects.
func (c *check) keys(ctx context.Context, bucket, prefix string) (keys []string, err error) {
	page, err := s3.NewFromConfig(c.aws).ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix})
	if err != nil {
		return nil, awserr.Wrap(err, "list bucket %s", bucket)
	}
	for _, object := range page.Contents {
		keys = append(keys, aws.ToString(object.Key))
	}
	return keys, nil
}

// deleteBucket erases every version first. A bucket that is not there is no error.
func (c *check) deleteBucket(ctx context.Context, bucket string) error {
	client := s3.NewFromConfig(c.aws)
	for {
		page, err := client.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: &bucket})
		if awserr.Code(err) == "NoSuchBucket" {
			return nil
		} else if err != nil {
			return awserr.Wrap(err, "list bucket %s", bucket)
		}
		var batch []types.ObjectIdentifier
		for _, version := range page.Versions {
			batch = append(batch, types.ObjectIdentifier{Key: version.Key, VersionId: version.VersionId})
		}
		for _, marker := range page.DeleteMarkers {
			batch = append(batch, types.ObjectIdentifier{Key: marker.Key, VersionId: marker.VersionId})
		}
		if len(batch) == 0 {
			_, err := client.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: &bucket})
			return awserr.Wrap(err, "delete bucket %s", bucket)
		}
		out, err := client.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: &bucket, Delete: &types.Delete{Objects: batch}})
		if err != nil {
			return awserr.Wrap(err, "empty bucket %s", bucket)
		}
		if len(out.Errors) > 0 {
			return fmt.Errorf("delete s3://%s/%s: %s", bucket, aws.ToString(out.Errors[0].Key), aws.ToString(out.Errors[0].Message))
		}
	}
}
