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

	"clusterform/internal/awserr"
	"clusterform/internal/stack"
)

const (
	maxLogPages  = 5
	maxQuoteSize = 600
	// clockSkew allows for a node's clock being behind CloudFormation's.
	clockSkew = time.Minute
)

// The logs that say why a node failed to apply a config, most exact first. A stream is <host>.<instance id>.<log>.
var setupLogs = []string{"chef-client", "cfn-init", "cfn-init-cmd", "cfn-hup", "cloud-init-output"}

// Chef ends every failed run with lines that say nothing about this one.
var chefTrailers = []string{"Stacktrace dumped", "exception handlers", "Exception handlers", "PLEASE PROVIDE", "Please provide", "-----"}

// quoteFor quotes the head node's error, if the resource waits for that node and the cluster's log group has one.
func (c *Client) quoteFor(ctx context.Context, s *stack.Stack, cause stack.Resource, since time.Time) string {
	if cause.Type != waitConditionType || s.LogGroup() == "" {
		return ""
	}
	// The host's prefix spares a search of every compute node's log. Not every VPC names its hosts by address.
	var lines []types.FilteredLogEvent
	if address := s.HeadNodeAddress(); address != "" {
		lines = c.errorLines(ctx, s.LogGroup(), "ip-"+strings.ReplaceAll(address, ".", "-")+".", since)
	}
	if len(lines) == 0 {
		lines = c.errorLines(ctx, s.LogGroup(), "", since)
	}
	if len(lines) == 0 {
		return ""
	}
	// The last of the best: earlier errors may have been retried.
	slices.Reverse(lines)
	best := slices.MinFunc(lines, func(a, b types.FilteredLogEvent) int {
		return cmp.Compare(rank(a, s.HeadNode()), rank(b, s.HeadNode()))
	})
	text := strings.Join(strings.Fields(c.secrets.Hide(aws.ToString(best.Message))), " ")
	if len(text) > maxQuoteSize {
		text = strings.ToValidUTF8(text[:maxQuoteSize], "") + " [...]"
	}
	return fmt.Sprintf(`Log stream %s of %s says: "%s".`, aws.ToString(best.LogStreamName), s.LogGroup(), text)
}

// rank is lower for a line that is likelier to be the cause.
func rank(line types.FilteredLogEvent, headNode string) int {
	stream := aws.ToString(line.LogStreamName)
	order := 2 * logIndex(stream)
	if !strings.Contains(aws.ToString(line.Message), "FATAL") {
		order++
	}
	if !strings.Contains(stream, headNode) {
		order += 2 * len(setupLogs)
	}
	return order
}

func logIndex(stream string) int {
	return slices.Index(setupLogs, stream[strings.LastIndexByte(stream, '.')+1:])
}

func (c *Client) errorLines(ctx context.Context, group, streamPrefix string, since time.Time) (lines []types.FilteredLogEvent) {
	input := &cloudwatchlogs.FilterLogEventsInput{
		LogGroupName: &group, FilterPattern: aws.String("?ERROR ?FATAL"), StartTime: aws.Int64(since.Add(-clockSkew).UnixMilli()),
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
			message := aws.ToString(line.Message)
			if logIndex(aws.ToString(line.LogStreamName)) >= 0 && mentionsAny(message, []string{"ERROR", "FATAL"}) && !mentionsAny(message, chefTrailers) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}
