package provider

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sns"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/customresource"
	"clusterform/internal/buildinfo"
)

// SNS's limits, less some room.
const (
	maxSubject = 99
	maxReason  = 200_000
)

// maxNotifyTime is the longest that a notification holds the reply up.
const maxNotifyTime = 5 * time.Second

// notify publishes a reply's whole text, if the resource names a topic. A failure is only logged.
func (i *invocation) notify(ctx context.Context, reply customresource.Reply) {
	props := i.operation.Properties()
	topic, err := arn.Parse(props.NotificationTopic)
	if err != nil {
		return
	}
	outcome := "needs attention"
	if reply.Failed {
		outcome = "failed"
	}
	subject := fmt.Sprintf("Clusterform: %s %s: %s", i.event.RequestType, outcome, props.ClusterName)
	subject = subject[:min(len(subject), maxSubject)]
	message := fmt.Sprintf("%s\n\n%s\n\nCluster: %s\nResource: %s\nParent stack: %s\nRequest: %s\nClusterform build: %s\n",
		strings.ToValidUTF8(reply.Reason[:min(len(reply.Reason), maxReason)], ""), reply.Advice,
		props.ClusterName, i.event.LogicalResourceID, i.event.StackID, i.event.RequestID, buildinfo.Version())
	spare := max(i.untilHandover(i.operation.Schedule().Due()), i.grace())
	ctx, cancel := context.WithTimeout(ctx, min(spare, maxNotifyTime))
	defer cancel()
	cfg := i.env.AWS
	cfg.Region = topic.Region
	_, err = sns.NewFromConfig(cfg).Publish(ctx, &sns.PublishInput{TopicArn: new(topic.String()), Subject: &subject, Message: &message})
	if err != nil {
		i.env.Log.WarnContext(ctx, "the notification was not sent", "error", awserr.Wrap(err, "publish to %s", topic))
	}
}
