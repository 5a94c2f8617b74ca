package diagnosis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/clock"
)

const (
	maxLogPages  = 5
	maxQuoteSize = 600
	// clockSkew allows for a node's clock being behind CloudFormation's.
	clockSkew = time.Minute
)

// The logs that say why a node failed to apply a config, most exact first. A stream is <host>.<instance id>.<log>.
var setupLogs = []string{"chef-client", "cfn-init", "cfn-init-cmd", "cfn-hup", "cloud-init-output"}

// The words that mark an error, the gravest first.
var errorWords = []string{"FATAL", "ERROR", "Error"}

// Chef ends every failed run with lines that say nothing about this one.
var chefTrailers = []string{"Stacktrace dumped", "exception handlers", "Exception handlers", "PLEASE PROVIDE", "Please provide", "-----"}

// quoteFor quotes the head node's error, if the resource waits for that node and the cluster's log group has one.
func (c *Client) quoteFor(ctx context.Context, s *stack.Stack, cause stack.Resource, since time.Time) string {
	if cause.Type != waitConditionType || s.LogGroup() == "" {
		return ""
	}
	ctx, cancel := clock.Share(ctx, lookupTime)
	defer cancel()
	lines := c.headNodeErrors(ctx, s, since)
	if len(lines) == 0 {
		return ""
	}
	// The last of the best: earlier errors may have been retried.
	slices.Reverse(lines)
	best := slices.MinFunc(lines, func(a, b types.FilteredLogEvent) int {
		return cmp.Or(cmp.Compare(logIndex(a), logIndex(b)), cmp.Compare(gravity(a), gravity(b)))
	})
	text := Shorten(strings.Join(strings.Fields(c.secrets.Hide(aws.ToString(best.Message))), " "), maxQuoteSize)
	return fmt.Sprintf(`Log stream %s of %s says: "%s".`, aws.ToString(best.LogStreamName), s.LogGroup(), text)
}

func (c *Client) headNodeErrors(ctx context.Context, s *stack.Stack, since time.Time) (lines []types.FilteredLogEvent) {
	instance := s.HeadNode()
	if instance == "" {
		// A stack whose create failed has no outputs.
		found, err := c.stacks.Resources(ctx, s.ID, func(r stack.Resource) bool { return r.LogicalID == "HeadNode" })
		if c.skipped(ctx, err); len(found) > 0 {
			instance = found[0].PhysicalID
		}
	}
	search := func(streamPrefix string) []types.FilteredLogEvent {
		return slices.DeleteFunc(c.errorLines(ctx, s.LogGroup(), streamPrefix, since), func(line types.FilteredLogEvent) bool {
			stream := aws.ToString(line.LogStreamName)
			return strings.Contains(stream, ".i-") && !strings.Contains(stream, instance)
		})
	}
	// The host's prefix spares a search of every compute node's log. Not every VPC names its hosts by address.
	if address := s.HeadNodeAddress(); address != "" {
		lines = search("ip-" + strings.ReplaceAll(address, ".", "-") + ".")
	}
	if len(lines) == 0 {
		lines = search("")
	}
	return lines
}

// logIndex is a line's place in setupLogs, and gravity its place in errorWords. Both are -1 for none.
func logIndex(line types.FilteredLogEvent) int {
	stream := aws.ToString(line.LogStreamName)
	return slices.Index(setupLogs, stream[strings.LastIndexByte(stream, '.')+1:])
}

func gravity(line types.FilteredLogEvent) int {
	return slices.IndexFunc(errorWords, func(word string) bool { return strings.Contains(aws.ToString(line.Message), word) })
}

func (c *Client) errorLines(ctx context.Context, group, streamPrefix string, since time.Time) (lines []types.FilteredLogEvent) {
	input := &cloudwatchlogs.FilterLogEventsInput{
		LogGroupName: &group, FilterPattern: aws.String("?" + strings.Join(errorWords, " ?")),
		StartTime: aws.Int64(since.Add(-clockSkew).UnixMilli()),
	}
	if streamPrefix != "" {
		input.LogStreamNamePrefix = &streamPrefix
	}
	pages := cloudwatchlogs.NewFilterLogEventsPaginator(cloudwatchlogs.NewFromConfig(c.aws), input)
	for count := 0; pages.HasMorePages() && count < maxLogPages; count++ {
		page, err := pages.NextPage(ctx)
		if c.skipped(ctx, awserr.Wrap(err, "search log group %s", group)) {
			break
		}
		for _, line := range page.Events {
			if logIndex(line) >= 0 && gravity(line) >= 0 && !mentionsAny(aws.ToString(line.Message), chefTrailers) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}
