package diagnosis

import (
	"fmt"

	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/fleet"
)

// Command is the AWS CLI's call of a CloudFormation action on a stack.
func Command(s *stack.Stack, action string) string {
	return fmt.Sprintf("aws cloudformation %s --stack-name %s --region %s", action, s.Name, s.Region())
}

// CLI is Clusterform's own command for a cluster, such as "doctor" or "delete".
func CLI(s *stack.Stack, command string) string {
	return fmt.Sprintf("clusterform %s %s --region %s", command, s.Name, s.Region())
}

// SetFleetCommand brings a cluster's fleet to fleet.Running or fleet.Stopped, whichever its scheduler.
func SetFleetCommand(s *stack.Stack, want fleet.Status) string {
	verb, state := "start", "ENABLED"
	if want == fleet.Stopped {
		verb, state = "stop", "DISABLED"
	}
	if environment := s.BatchEnvironment(); environment != "" {
		return fmt.Sprintf("aws batch update-compute-environment --compute-environment %s --state %s --region %s", environment, state, s.Region())
	}
	return CLI(s, "fleet "+verb)
}

// eventsCommand goes by id, which still works once the stack is deleted.
func eventsCommand(s *stack.Stack) string {
	return fmt.Sprintf("`aws cloudformation describe-stack-events --stack-name %s --region %s`", s.ID, s.Region())
}

func logsCommand(s *stack.Stack) string {
	return fmt.Sprintf("`aws logs filter-log-events --log-group-name %s --filter-pattern '?FATAL ?ERROR ?Error' --region %s`",
		s.LogGroup(), s.Region())
}
