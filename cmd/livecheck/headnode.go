package main

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"clusterform/internal/aws/awserr"
)

// onHeadNode runs a Slurm command through Systems Manager, so that no SSH key is needed, and returns what it printed.
func (c *check) onHeadNode(ctx context.Context, command string) (string, error) {
	client := ssm.NewFromConfig(c.aws)
	sent, err := client.SendCommand(ctx, &ssm.SendCommandInput{
		DocumentName: new("AWS-RunShellScript"), InstanceIds: []string{c.headNode},
		Parameters: map[string][]string{"commands": {"cd /tmp", "PATH=$PATH:/opt/slurm/bin", command}, "executionTimeout": {"1200"}},
	})
	if err != nil {
		return "", awserr.Wrap(err, "send a command to %s", c.headNode)
	}
	var result *ssm.GetCommandInvocationOutput
	err = c.await(ctx, "the command on "+c.headNode, func() (done bool, err error) {
		result, err = client.GetCommandInvocation(ctx, &ssm.GetCommandInvocationInput{CommandId: sent.Command.CommandId, InstanceId: &c.headNode})
		// An invocation takes a moment to appear.
		if awserr.Code(err) == "InvocationDoesNotExist" {
			return false, nil
		}
		return err == nil && ended(result.Status), awserr.Wrap(err, "read the command's result")
	})
	if err != nil {
		return "", err
	}
	if result.Status != types.CommandInvocationStatusSuccess {
		return "", fmt.Errorf("`%s` ended as %s: %s", command, result.Status, aws.ToString(result.StandardErrorContent))
	}
	return aws.ToString(result.StandardOutputContent), nil
}

func ended(status types.CommandInvocationStatus) bool {
	return status != types.CommandInvocationStatusPending && status != types.CommandInvocationStatusInProgress &&
		status != types.CommandInvocationStatusDelayed
}
