package artifacts

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"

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
// After a rollback that is not the file's latest version.
func DeployedConfig(ctx context.Context, cfg aws.Config, deployed *stack.Stack) (*document.Node, error) {
	name, directory := deployed.Parameters[BucketParameter], deployed.Parameters[DirectoryParameter]
	id, err := arn.Parse(deployed.ID)
	if err != nil || name == "" || directory == "" {
		return nil, fmt.Errorf("stack %s does not say where its config is: it lacks the parameter %s or %s",
			deployed.Name, BucketParameter, DirectoryParameter)
	}
	bucket := Open(cfg, Account{ID: id.AccountID, Partition: id.Partition, Region: id.Region}, name)
	body, err := bucket.get(ctx, directory+"/"+configFile, deployed.Parameters[configVersionParameter])
	if err != nil {
		return nil, fmt.Errorf("get the deployed config of %s: %w", deployed.Name, err)
	}
	config, err := document.ParseStored(body)
	if err != nil {
		return nil, fmt.Errorf("parse the deployed config of %s: %w", deployed.Name, err)
	}
	return config, nil
}

// InstanceTypes reads the records of instance types that a stack was last built from. Only the built-in builder's
// stacks name the version, so for others it is the latest.
func (b *Bucket) InstanceTypes(ctx context.Context, deployed *stack.Stack) ([]byte, error) {
	return b.get(ctx, deployed.Parameters[DirectoryParameter]+"/configs/instance-types-data.json", deployed.Parameters["InstanceTypesDataVersion"])
}
