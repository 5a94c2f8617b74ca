package stack

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/awserr"
)

// ValidationError is a finding of CloudFormation's validation before deployment, which leaves no resource event.
type ValidationError struct {
	// Resource has no Status.
	Resource
	// Path is the place in the template, such as /Resources/Role/Properties/Path.
	Path string
}

// FailedValidation reports whether a status reason says that the validation before deployment failed.
func FailedValidation(reason string) bool {
	return strings.Contains(reason, "Validation failed with") || strings.Contains(reason, "DescribeEvents")
}

// ValidationErrors returns those that failed an operation that began at a time. Without the operation's id,
// CloudFormation may answer for the stack's latest operation only, which after a failure is the rollback.
func (c *Client) ValidationErrors(ctx context.Context, id, operationID string, since time.Time) ([]ValidationError, error) {
	input := &cloudformation.DescribeEventsInput{StackName: &id, Filters: &types.EventFilter{FailedEvents: aws.Bool(true)}}
	if operationID != "" {
		input.OperationId = &operationID
	}
	var found []ValidationError
	pages := cloudformation.NewDescribeEventsPaginator(c.api, input)
	for count := 0; pages.HasMorePages() && count < maxEventPages; count++ {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return found, awserr.Wrap(err, "read the validation errors of stack %s", nameOf(id))
		}
		for _, e := range page.OperationEvents {
			harmless := e.ValidationFailureMode == types.HookFailureModeWarn || e.ValidationStatus == types.ValidationStatusSkipped
			earlier := operationID == "" && e.Timestamp != nil && e.Timestamp.Before(since)
			if e.EventType != types.EventTypeValidationError || harmless || earlier {
				continue
			}
			found = append(found, ValidationError{Path: aws.ToString(e.ValidationPath), Resource: Resource{
				StackID: id, LogicalID: aws.ToString(e.LogicalResourceId), Type: aws.ToString(e.ResourceType),
				Reason: aws.ToString(e.ValidationStatusReason), Time: aws.ToTime(e.Timestamp),
			}})
		}
	}
	return found, nil
}
