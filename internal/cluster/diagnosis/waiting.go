package diagnosis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/clock"
)

// hopelessLaunches is how many failed launches show that a login pool will not come up.
const hopelessLaunches = 2

// Pending returns the resources in progress, nested ones included.
func (c *Client) Pending(ctx context.Context, s *stack.Stack) []stack.Resource {
	pending, err := c.stacks.Resources(ctx, s.ID, stack.Resource.InProgress)
	c.skipped(ctx, err)
	return pending
}

// Waiting says what a busy stack is waiting for.
func (c *Client) Waiting(ctx context.Context, s *stack.Stack) Problem {
	pending := c.Pending(ctx, s)
	problem := Problem{Cause: c.Status(s), Advice: "See its events: " + eventsCommand(s) + "."}
	if len(pending) == 0 {
		return problem
	}
	problem.Cause = fmt.Sprintf("Stack %s is %s, waiting for %s.", s.Name, s.Status, Names(s, pending))
	if failing, found := c.failingLogins(ctx, s, pending); found {
		problem.Advice = failing.Error()
	} else if i := slices.IndexFunc(pending, func(r stack.Resource) bool { return r.Type == waitConditionType }); i >= 0 {
		problem.Advice = c.advise(ctx, s, pending[i], s.Changed())
	}
	return problem
}

// StuckOnLogins reports a stack that waits only for login nodes whose launches keep failing. Slowness is no reason.
func (c *Client) StuckOnLogins(ctx context.Context, s *stack.Stack) (Problem, bool) {
	pending := c.Pending(ctx, s)
	if slices.ContainsFunc(pending, func(r stack.Resource) bool { return !loginGroup(r) }) {
		return Problem{}, false
	}
	return c.failingLogins(ctx, s, pending)
}

func loginGroup(r stack.Resource) bool {
	return r.Type == "AWS::AutoScaling::AutoScalingGroup" && r.PhysicalID != "" && strings.Contains(r.LogicalID+r.StackID, "Login")
}

func (c *Client) failingLogins(ctx context.Context, s *stack.Stack, pending []stack.Resource) (Problem, bool) {
	for _, group := range pending {
		if !loginGroup(group) {
			continue
		}
		if failed := c.failedLaunches(ctx, s, group.PhysicalID); len(failed) >= hopelessLaunches {
			latest := failed[0]
			return Problem{
				Cause: Sentences(fmt.Sprintf("%s cannot launch login nodes: %d launches in Auto Scaling group %s have failed, the last as %s: %s",
					Name(s, group), len(failed), group.PhysicalID, latest.StatusCode, c.secrets.Hide(aws.ToString(latest.StatusMessage)))),
				Advice: fmt.Sprintf("Check the pool's instance type, subnet and custom actions, and the login nodes' logs. For all launches: "+
					"`aws autoscaling describe-scaling-activities --auto-scaling-group-name %s --region %s`.", group.PhysicalID, s.Region()),
			}, true
		}
	}
	return Problem{}, false
}

// failedLaunches returns those since the stack's operation began, newest first.
func (c *Client) failedLaunches(ctx context.Context, s *stack.Stack, group string) []types.Activity {
	ctx, cancel := clock.Share(ctx, lookupTime)
	defer cancel()
	out, err := autoscaling.NewFromConfig(c.aws).DescribeScalingActivities(ctx,
		&autoscaling.DescribeScalingActivitiesInput{AutoScalingGroupName: &group})
	if c.skipped(ctx, awserr.Wrap(err, "list the launches of Auto Scaling group %s", group)) {
		return nil
	}
	return slices.DeleteFunc(out.Activities, func(a types.Activity) bool {
		failed := a.StatusCode == types.ScalingActivityStatusCodeFailed || a.StatusCode == types.ScalingActivityStatusCodeCancelled
		return !failed || aws.ToTime(a.StartTime).Before(s.Changed()) || strings.HasPrefix(aws.ToString(a.Description), "Terminating")
	})
}
