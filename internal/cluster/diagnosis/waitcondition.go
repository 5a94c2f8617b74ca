package diagnosis

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/stack"
)

const (
	waitConditionType = "AWS::CloudFormation::WaitCondition"
	maxQuoteSize      = 600
	// maxSignalSize leaves room in a reply for what the logs add to the head node's signal.
	maxSignalSize = 1200

	cfnHupAdvice = "The head node did not report back. It learns of an update through cfn-hup: check that the instance is running, " +
		"that cfn-hup runs on it (`pgrep -af cfn-hup`), and /var/log/cfn-hup.log."
	chefAdvice = "The head node reported a failure: read /var/log/chef-client.log on it. Its `Check cluster readiness` lines name " +
		"nodes that did not apply the change, and `sinfo -t COMPLETING` shows nodes stuck in COMPLETING, which hold that check up."
	staticAdvice = "The head node was ready, and waiting for the static nodes (MinCount). Check the queues' custom actions and AMIs, " +
		"and that their nodes can reach the head node, S3 and DynamoDB."
	slowBootAdvice = "The head node started, and did not finish in time. Look for a slow custom action, or for storage that does not " +
		"mount. DevSettings.Timeouts.HeadNodeBootstrapTimeout gives it longer, within ServiceTimeout."
	silentBootAdvice = "The head node did not finish booting in time. Check that its subnet can reach S3, DynamoDB and CloudFormation, " +
		"and that its custom actions end."
)

// waitFailure is what the nodes' logs add to a wait condition that failed or is still waiting. Each part may be empty.
type waitFailure struct {
	// compute is why compute nodes do not come up, and head quotes the head node's own error.
	compute, head string
	advice        string
}

// around puts the first cause first: it is the compute nodes that the head node was waiting for.
func (w waitFailure) around(event string) Problem {
	if w.compute != "" || w.head != "" {
		event = Shorten(event, maxSignalSize)
	}
	return Problem{Cause: Sentences(w.compute, event, w.head), Advice: w.advice}
}

// explainWait reads the logs of the operation that began at a time.
func (c *Client) explainWait(ctx context.Context, s *stack.Stack, condition stack.Resource, since time.Time) waitFailure {
	var (
		logs                = c.readNodeLogs(ctx, s, since)
		head, headFailed    = logs.headError()
		compute, nodesFail  = logs.computeError()
		silent              = !condition.Failed() || strings.Contains(strings.ToLower(condition.Reason), "timed out")
		waitedForNodes      = strings.Contains(condition.Reason+head.text, "PROTECTED") || silent && logs.awaitsStaticNodes()
		explained           waitFailure
		computeAdvice, next string
	)
	// The head node's signal often is its bootstrap error.
	if headFailed && !strings.Contains(condition.Reason, strings.TrimSpace(head.text)) {
		explained.head = "The head node " + c.quote(s, head)
	}
	// A failure of the head node's own is not the compute nodes' doing.
	if nodesFail && (waitedForNodes || silent || !headFailed) {
		explained.compute, computeAdvice = c.describeCompute(s, compute), compute.advice
	}
	switch {
	case !creating(s) && silent:
		next = cfnHupAdvice
	case !creating(s):
		next = chefAdvice
	case explained.compute != "":
	case waitedForNodes:
		next = staticAdvice
	case !silent:
		next = "Correct that and deploy again."
	case logs.headLogs:
		next = slowBootAdvice
	default:
		next = silentBootAdvice
	}
	explained.advice = Sentences(computeAdvice, next)
	if creating(s) {
		explained.advice = Sentences(explained.advice, whereToLook(s, logs))
	}
	return explained
}

func creating(s *stack.Stack) bool {
	return s.Status != types.StackStatusCreateComplete &&
		(strings.HasPrefix(string(s.Status), "CREATE_") || strings.HasPrefix(string(s.Status), "ROLLBACK_"))
}

// whereToLook says where the logs of a failed create are. Its rollback, or the parent's, terminates the head node.
func whereToLook(s *stack.Stack, logs nodeLogs) string {
	var advice string
	if !logs.gone {
		advice = "The nodes' logs are in CloudWatch: " + logsCommand(s)
	}
	if s.Status == types.StackStatusCreateFailed {
		return Sentences(advice, "The head node stays until the stack is deleted, which the parent's rollback does: "+
			"until then, /var/log/cfn-init.log and /var/log/chef-client.log on it have more")
	}
	return Sentences(advice, "A rollback terminates the head node. To log in and look, set RollbackOnFailure to false "+
		"and deploy the parent with --disable-rollback")
}

// logPrefix matches the time, and the logger's name, that start a line of Chef or of a node's daemons.
var logPrefix = regexp.MustCompile(`^\[?\d{4}-\d\d-\d\d[ T][\d:,.+Z-]+\]? (- )?(\d+ - )?(\[[\w.:]+\] - )?`)

func (c *Client) quote(s *stack.Stack, line logLine) string {
	text := Shorten(logPrefix.ReplaceAllString(c.clean(line.message()), ""), maxQuoteSize)
	return fmt.Sprintf(`logged "%s" (stream %s of %s).`, text, line.stream, s.LogGroup())
}

func (c *Client) describeCompute(s *stack.Stack, e computeError) string {
	source := "one"
	if e.line.log() != bootstrapLog {
		source = e.line.log()
	}
	return e.summary + ": " + source + " " + c.quote(s, e.line)
}
