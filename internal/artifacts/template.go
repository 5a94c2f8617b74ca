package artifacts

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"clusterform/internal/awserr"
	"clusterform/internal/document"
	"clusterform/internal/stack"
)

// DeployedTemplate reads the root template that a cluster's stack runs. The one in the bucket may be a failed update's.
func DeployedTemplate(ctx context.Context, cfg aws.Config, deployed *stack.Stack) (*document.Node, error) {
	out, err := cloudformation.NewFromConfig(cfg).GetTemplate(ctx, &cloudformation.GetTemplateInput{StackName: &deployed.ID})
	if err != nil {
		return nil, awserr.Wrap(err, "get the template of stack %s", deployed.Name)
	}
	template, err := document.ParseStored([]byte(aws.ToString(out.TemplateBody)))
	if err != nil {
		return nil, fmt.Errorf("parse the template of stack %s: %w", deployed.Name, err)
	}
	return template, nil
}
