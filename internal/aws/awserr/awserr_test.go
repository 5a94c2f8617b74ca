package awserr_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/clock"
	"clusterform/internal/localcloud"
	"clusterform/internal/localcloud/wire"
)

func failure[T any](_ T, err error) error { return awserr.Wrap(err, "call") }

func TestAnErrorKeepsItsRequestID(t *testing.T) {
	cloud := localcloud.New(clock.System{})
	defer cloud.Close()
	cloud.Before(func(localcloud.Call) error { return localcloud.ErrThrottled })
	ctx, cfg := t.Context(), cloud.Config()
	for protocol, err := range map[string]error{
		"query": failure(cloudformation.NewFromConfig(cfg).DescribeStacks(ctx, nil)),
		"ec2":   failure(ec2.NewFromConfig(cfg).DescribeInstances(ctx, nil)),
		"json":  failure(dynamodb.NewFromConfig(cfg).DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: new("table")})),
		"s3":    failure(s3.NewFromConfig(cfg).GetObject(ctx, &s3.GetObjectInput{Bucket: new("bucket"), Key: new("key")})),
	} {
		if !awserr.Transient(err) || !strings.HasSuffix(err.Error(), " (request id "+wire.RequestID+")") {
			t.Errorf("%s: %v", protocol, err)
		}
	}
}

func TestAQuotaIsNotThrottling(t *testing.T) {
	cloud := localcloud.New(clock.System{})
	defer cloud.Close()
	for message, transient := range map[string]bool{"Limit for stack has been exceeded": false, "Rate exceeded": true} {
		remove := cloud.Before(localcloud.On("DescribeStacks", 0, &localcloud.Error{Status: 400, Code: "LimitExceededException", Message: message}))
		if err := failure(cloudformation.NewFromConfig(cloud.Config()).DescribeStacks(t.Context(), nil)); awserr.Transient(err) != transient {
			t.Errorf("%v: want transient %v", err, transient)
		}
		remove()
	}
}
