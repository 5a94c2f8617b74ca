package fakeapi

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/cluster/artifacts"
	"clusterform/internal/cluster/tags"
)

// SeveralCards is the instance type that gives a head node two network cards.
const SeveralCards = "p4d.24xlarge"

// deploy stores the config and starts the stack's operation, without a token, as the real API does.
func (e *exchange) deploy(ctx context.Context) (stackID string, err error) {
	bucket, directory := "parallelcluster-"+e.regional.Region+"-v1-do-not-delete", "clusters/"+e.name
	version, err := e.store(ctx, bucket, directory+"/configs/cluster-config.yaml")
	if err != nil {
		return "", err
	}
	body, err := json.Marshal(e.template(map[string]string{
		artifacts.BucketParameter: bucket, artifacts.DirectoryParameter: directory, "ConfigVersion": version,
		"Scheduler": e.Config().Get("Scheduling", "Scheduler").Scalar(),
	}))
	if err != nil {
		return "", err
	}
	set := tags.OfConfig(e.Config())
	set[tags.Name], set[tags.Version] = e.name, e.options.Release
	var tags []types.Tag
	for key, value := range set {
		tags = append(tags, types.Tag{Key: &key, Value: &value})
	}
	client := cloudformation.NewFromConfig(e.regional)
	if e.deployed != nil {
		_, err := client.UpdateStack(ctx, &cloudformation.UpdateStackInput{StackName: &e.name, TemplateBody: new(string(body)), Tags: tags})
		return e.deployed.ID, err
	}
	out, err := client.CreateStack(ctx, &cloudformation.CreateStackInput{
		StackName: &e.name, TemplateBody: new(string(body)), Tags: tags,
		DisableRollback: new(e.Query.Get("rollbackOnFailure") == "false"),
	})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.StackId), nil
}

func (e *exchange) store(ctx context.Context, bucket, key string) (version string, err error) {
	client := s3.NewFromConfig(e.regional)
	create := &s3.CreateBucketInput{Bucket: &bucket}
	if region := e.regional.Region; region != "us-east-1" {
		create.CreateBucketConfiguration = &s3types.CreateBucketConfiguration{LocationConstraint: s3types.BucketLocationConstraint(region)}
	}
	if _, err := client.CreateBucket(ctx, create); err != nil && !strings.HasPrefix(awserr.Code(err), "BucketAlready") {
		return "", err
	}
	if _, err := client.PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{
		Bucket: &bucket, VersioningConfiguration: &s3types.VersioningConfiguration{Status: s3types.BucketVersioningStatusEnabled},
	}); err != nil {
		return "", err
	}
	out, err := client.PutObject(ctx, &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(e.field("clusterConfiguration"))})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.VersionId), nil
}

// template has a head node, and a wait condition that is new at each operation.
func (e *exchange) template(parameters map[string]string) object {
	declared := object{}
	for name, value := range parameters {
		declared[name] = object{"Type": "String", "Default": value}
	}
	instanceType := e.Config().Get("HeadNode", "InstanceType").Scalar()
	cards := []object{{"DeviceIndex": 0}}
	if instanceType == SeveralCards {
		cards = append(cards, object{"DeviceIndex": 1})
	}
	resource := func(kind string, properties object) object { return object{"Type": kind, "Properties": properties} }
	wait := "HeadNodeWaitCondition" + strconv.Itoa(len(e.requests))
	return object{
		"Parameters": declared,
		"Resources": object{
			"HeadNodeLaunchTemplate": resource("AWS::EC2::LaunchTemplate", object{
				"LaunchTemplateData": object{"InstanceType": instanceType, "NetworkInterfaces": cards},
			}),
			"HeadNode": resource("AWS::EC2::Instance", object{
				"LaunchTemplate": object{"LaunchTemplateId": object{"Ref": "HeadNodeLaunchTemplate"}},
			}),
			wait: resource("AWS::CloudFormation::WaitCondition", object{"Timeout": "2100"}),
		},
		"Outputs": object{"HeadNodeInstanceID": object{"Value": object{"Ref": "HeadNode"}}},
	}
}
