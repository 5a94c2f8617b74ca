package lookup

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
)

// StackResources returns the physical ids of a stack's own resources, by logical id.
func (v *View) StackResources(stackID string) (map[string]string, error) {
	about := topic{"the resources of stack", "cloudformation:ListStackResources"}
	return single(v, about, stackID, func(ctx context.Context) (map[string]string, error) {
		ids := map[string]string{}
		client := cloudformation.NewFromConfig(v.account.cfg)
		pages := cloudformation.NewListStackResourcesPaginator(client, &cloudformation.ListStackResourcesInput{StackName: &stackID})
		return ids, eachPage(ctx, pages, func(page *cloudformation.ListStackResourcesOutput) {
			for _, resource := range page.StackResourceSummaries {
				ids[aws.ToString(resource.LogicalResourceId)] = aws.ToString(resource.PhysicalResourceId)
			}
		})
	})
}
