package artifacts

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"clusterform/internal/awserr"
	"clusterform/internal/stack"
)

// DeployedTemplate reads the root template that a cluster's stack runs. The one in the bucket may be a failed update's.
func DeployedTemplate(ctx context.Context, cfg aws.Config, deployed *stack.Stack) ([]byte, error) {
	out, err := cloudformation.NewFromConfig(cfg).GetTemplate(ctx, &cloudformation.GetTemplateInput{StackName: &deployed.ID})
	if err != nil {
		return nil, awserr.Wrap(err, "get the template of stack %s", deployed.Name)
	}
	return []byte(aws.ToString(out.TemplateBody)), nil
}
