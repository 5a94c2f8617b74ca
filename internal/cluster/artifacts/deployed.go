package artifacts

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/document"
)

// The stack parameters that say where a cluster's files are, in every 3.x release.
const (
	BucketParameter        = "ResourcesS3Bucket"
	DirectoryParameter     = "ArtifactS3RootDirectory"
	configVersionParameter = "ConfigVersion"
)

// configFile is the config as its author gave it, within a cluster's directory.
const configFile = "configs/cluster-config.yaml"

// DeployedConfig reads the config that a cluster's stack was last built from, whichever tool or release built it.
// After a rollback that is not the file's latest version. If that version is gone, and nobody has restored it, the
// error is ErrConfigLost.
func DeployedConfig(ctx context.Context, cfg aws.Config, deployed *stack.Stack) (*document.Node, error) {
	bucket, err := bucketOf(cfg, deployed)
	if err != nil {
		return nil, err
	}
	config, err := bucket.document(ctx, keyOf(deployed, configFile), deployed.Parameters[configVersionParameter])
	if isGone(err) {
		restored, restoreErr := bucket.document(ctx, restoredKey(deployed), "")
		if isGone(restoreErr) || awserr.Denied(restoreErr) {
			return nil, lost(bucket, deployed, err)
		}
		config, err = restored, restoreErr
	}
	if err != nil {
		return nil, fmt.Errorf("get the deployed config of %s: %w", deployed.Name, err)
	}
	return config, nil
}

func bucketOf(cfg aws.Config, deployed *stack.Stack) (*Bucket, error) {
	id, err := arn.Parse(deployed.ID)
	if err != nil || deployed.Parameters[BucketParameter] == "" || deployed.Parameters[DirectoryParameter] == "" {
		return nil, fmt.Errorf("stack %s does not say where its config is: it lacks the parameter %s or %s",
			deployed.Name, BucketParameter, DirectoryParameter)
	}
	return Open(cfg, Account{ID: id.AccountID, Partition: id.Partition, Region: id.Region}, deployed.Parameters[BucketParameter]), nil
}

func keyOf(deployed *stack.Stack, file string) string {
	return deployed.Parameters[DirectoryParameter] + "/" + file
}

func (b *Bucket) document(ctx context.Context, key, version string) (*document.Node, error) {
	body, err := b.get(ctx, key, version)
	if err != nil {
		return nil, err
	}
	parsed, err := document.ParseStored(body)
	if err != nil {
		return nil, fmt.Errorf("parse s3://%s/%s: %w", b.Name, key, err)
	}
	return parsed, nil
}

// InstanceTypes reads the records of instance types that a stack was last built from. Only the built-in builder's
// stacks name the version, so for others it is the latest.
func (b *Bucket) InstanceTypes(ctx context.Context, deployed *stack.Stack) ([]byte, error) {
	return b.get(ctx, keyOf(deployed, "configs/instance-types-data.json"), deployed.Parameters["InstanceTypesDataVersion"])
}
