package diagnosis

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/stack"
)

const (
	waitConditionType = "AWS::CloudFormation::WaitCondition"

	cfnHupAdvice = "The head node did not report back. It learns of an update through cfn-hup: check that the instance is running, " +
		"that cfn-hup runs on it (`pgrep -af cfn-hup`), and /var/log/cfn-hup.log."
	bootAdvice = "The head node did not finish booting in time. Check that its subnet can reach S3 and CloudFormation, and read " +
		"/var/log/cfn-init.log and /var/log/cloud-init-output.log on it. Later updates reach it through cfn-hup."
	chefAdvice = "The head node reported a failure: read /var/log/chef-client.log on it. Its `Check cluster readiness` lines name " +
		"nodes that did not apply the change, and `sinfo -t COMPLETING` shows nodes stuck in COMPLETING, which hold that check up."
)

func (c *Client) advise(ctx context.Context, s *stack.Stack, cause stack.Resource, since time.Time) string {
	if cause.Type != waitConditionType {
		return cmp.Or(Permission(cause.Reason), "Correct that and deploy again. For all events: "+eventsCommand(s)+".")
	}
	advice := chefAdvice
	if !cause.Failed() || strings.Contains(strings.ToLower(cause.Reason), "timed out") {
		advice = cfnHupAdvice
		if strings.HasPrefix(string(s.Status), "CREATE_") || strings.HasPrefix(string(s.Status), "ROLLBACK_") {
			advice = bootAdvice
		}
	}
	return Sentences(c.quoteFor(ctx, s, cause, since), advice)
}

// Remedy says what to do about the denial or the quota that an error's message tells of. It is "" for any other message.
func Remedy(message string) string {
	if strings.Contains(message, "Limit for stack has been exceeded") {
		return "The region has as many stacks as its quota allows, and a cluster takes several. Delete stacks that you no longer need, " +
			"or raise CloudFormation's stack count in Service Quotas."
	}
	return Permission(message)
}

// Permission names the provider's parameter that grants what a message says was denied. It is "" for any other message.
func Permission(message string) string {
	mentions := func(texts ...string) bool { return mentionsAny(message, texts) }
	if !mentions("not authorized", "AccessDenied", "Access Denied", "UnauthorizedOperation", "Forbidden") {
		return ""
	}
	switch {
	case mentions("iam:PassRole"):
		return "Add the role to the provider's PassableRoleArns parameter, or its path to AdditionalIamPaths."
	case mentions("iam:AttachRolePolicy", "iam:DetachRolePolicy"):
		return "Add the policy to the provider's AttachablePolicyArns parameter and, if the role is outside /parallelcluster/, " +
			"its path to AdditionalIamPaths."
	case mentions("perform: iam:", "action iam:"):
		return "If the role or profile is outside /parallelcluster/, add its path to the provider's AdditionalIamPaths parameter."
	case mentions("sts:AssumeRole"):
		return "Add the role to the provider's ApiRoleArns parameter, and let the provider's role assume it."
	case mentions("execute-api:"):
		return "Add the API's id to the provider's ApiIds parameter."
	case mentions("kms:"):
		return "Add the key to the provider's KmsKeyArns parameter."
	case mentions("s3://", "perform: s3:"):
		return "Add the bucket to the provider's ReadableBuckets or WritableBuckets parameter, and check the bucket's policy."
	default:
		return "The provider's role needs that permission."
	}
}

func mentionsAny(message string, texts []string) bool {
	for _, text := range texts {
		if strings.Contains(message, text) {
			return true
		}
	}
	return false
}

func rollbackAdvice(s *stack.Stack) string {
	return fmt.Sprintf("Correct the cause, then run `%s`. A failed update can leave clustermgtd stopped, and then no node is launched "+
		"or replaced: on the head node, run `sudo /opt/parallelcluster/pyenv/versions/*/envs/cookbook_virtualenv/bin/supervisorctl "+
		"start clustermgtd`.", Command(s, "continue-update-rollback"))
}

// Repair says how to get a stack that is at rest, and cannot be updated, out of its status.
func Repair(s *stack.Stack) string {
	switch s.Status {
	case types.StackStatusUpdateRollbackFailed:
		return rollbackAdvice(s)
	case types.StackStatusUpdateFailed:
		return fmt.Sprintf("Return it to its last stable state with `%s`, then deploy again.", Command(s, "rollback-stack"))
	case types.StackStatusDeleteFailed:
		return fmt.Sprintf("It is partly deleted. Save any data that is left, finish with `clusterform delete %s --region %s`, "+
			"then deploy again.", s.Name, s.Region())
	default:
		return fmt.Sprintf("It can only be deleted. Save any data that it holds, run `%s`, then deploy again.", Command(s, "delete-stack"))
	}
}

// Command is the AWS CLI's call of a CloudFormation action on a stack.
func Command(s *stack.Stack, action string) string {
	return fmt.Sprintf("aws cloudformation %s --stack-name %s --region %s", action, s.Name, s.Region())
}

// CLI is Clusterform's own command for a cluster, such as "doctor", "fleet stop" or "delete".
func CLI(s *stack.Stack, command string) string {
	return fmt.Sprintf("clusterform %s %s --region %s", command, s.Name, s.Region())
}

// FleetCommand asks a cluster's fleet for a status, such as STOP_REQUESTED.
func FleetCommand(s *stack.Stack, status string) string {
	return fmt.Sprintf("pcluster update-compute-fleet --cluster-name %s --status %s --region %s", s.Name, status, s.Region())
}

// eventsCommand goes by id, which still works once the stack is deleted.
func eventsCommand(s *stack.Stack) string {
	return fmt.Sprintf("`aws cloudformation describe-stack-events --stack-name %s --region %s`", s.ID, s.Region())
}

// Protection explains why a stack with termination protection is not deleted.
func Protection(s *stack.Stack) Problem {
	return Problem{
		Cause: "Stack " + s.Name + " has termination protection, which Clusterform never lifts.",
		Advice: fmt.Sprintf("If the cluster should go, run `%s --no-enable-termination-protection` and delete again.",
			Command(s, "update-termination-protection")),
	}
}
