package lifecycle

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/stack"
	"clusterform/internal/clock"
	"clusterform/internal/cluster/fleet"
	"clusterform/internal/cluster/loginnodes"
	"clusterform/internal/cluster/nodes"
	"clusterform/internal/parallel"
	"clusterform/internal/provider/records"
)

const (
	// lookupRetries is how many polls the attributes wait for a look-up that failed for a passing reason.
	lookupRetries = 2
	// lookupTime bounds each round of look-ups, since one that hangs must not cost the success.
	lookupTime = 5 * time.Second
)

// sighting is what is known of a cluster for its attributes. What could not be looked up is zero.
type sighting struct {
	stack     stack.Stack
	head      nodes.Instance
	fleet     fleet.Status
	addresses map[string]string
}

// addAttributes gives a success every attribute. One that cannot be looked up is empty.
func (o *Operation) addAttributes(ctx context.Context, reply *customresource.Reply) error {
	target := o.record.Target
	keys, err := o.copyKeys(ctx, target)
	if err != nil {
		return err
	}
	pools := loginnodes.Names(o.config)
	seen, err := o.sight(ctx, len(pools) > 0)
	if awserr.Transient(err) && o.outage.faults < lookupRetries && !o.hurried() {
		return err
	}
	if err != nil {
		o.Log.WarnContext(ctx, "some attributes are left empty", "error", o.secrets.Hide(err.Error()))
	}
	region, name := target.Identity.Place()
	sum := sha256.Sum256(o.config.JSON())
	reply.Data = map[string]string{
		"ConfigJsonS3Url":           keys.JSON.String(),
		"ConfigYamlS3Url":           keys.YAML.String(),
		"ConfigSha256":              hex.EncodeToString(sum[:]),
		"clusterName":               name,
		"clusterStatus":             clusterStatus(seen.stack.Status),
		"cloudformationStackArn":    target.StackID,
		"cloudFormationStackStatus": string(seen.stack.Status),
		"computeFleetStatus":        string(seen.fleet),
		"region":                    region,
		"version":                   seen.stack.Version(),
		"creationTime":              timestamp(seen.stack.Created),
		"lastUpdatedTime":           timestamp(seen.stack.Changed()),
		"logGroupName":              seen.stack.LogGroup(),
		"headNode.instanceId":       seen.stack.HeadNode(),
		"headNode.instanceType":     seen.head.Type,
		"headNode.launchTime":       timestamp(seen.head.LaunchTime),
		"headNode.state":            seen.head.State,
		"headNode.privateIpAddress": cmp.Or(seen.head.PrivateIP, seen.stack.HeadNodeAddress()),
		"headNode.publicIpAddress":  seen.head.PublicIP,
		"loginNodes.address":        "",
	}
	for i, pool := range pools {
		reply.Data[fmt.Sprintf("loginNodes.%d.address", i)] = seen.addresses[pool]
		reply.Data["loginNodes.address"] = seen.addresses[pools[0]]
	}
	addFindings(o.event, reply, o.record.Findings)
	return nil
}

func (o *Operation) sight(ctx context.Context, withLogins bool) (seen sighting, err error) {
	ctx, cancel := clock.Share(ctx, lookupTime)
	defer cancel()
	s, err := o.describe(ctx, o.record.Target.StackID)
	if s = cmp.Or(s, o.watched); s == nil || s.ID != o.record.Target.StackID {
		return seen, err
	}
	seen.stack = *s
	cfg := o.in(s.Region())
	lookupErr := parallel.Do(
		func() (err error) {
			if s.HeadNode() != "" {
				seen.head, err = nodes.New(ec2.NewFromConfig(cfg)).Describe(ctx, s.HeadNode())
			}
			return err
		},
		func() error {
			b, err := o.builder(s.Region())
			if err != nil {
				return err
			}
			status, err := b.Fleet(ctx, s)
			if err == nil {
				seen.fleet = status
			}
			return err
		},
		func() (err error) {
			if withLogins {
				seen.addresses, err = loginnodes.New(cfg).Addresses(ctx, s)
			}
			return err
		},
	)
	return seen, cmp.Or(err, lookupErr)
}

// addFindings keeps as many as the reply has room for. They are ordered by severity.
func addFindings(event customresource.Event, reply *customresource.Reply, findings []records.Finding) {
	keep := func(count int) {
		encoded, _ := json.Marshal(append([]records.Finding{}, findings[:count]...)) // Text always encodes.
		reply.Data["validationMessages"] = string(encoded)
	}
	keep(sort.Search(len(findings), func(count int) bool {
		keep(count + 1)
		return !event.Fits(*reply)
	}))
}

// clusterStatus is ParallelCluster's name for a stack's status.
func clusterStatus(status types.StackStatus) string {
	switch {
	case status == types.StackStatusUpdateCompleteCleanupInProgress:
		return string(types.StackStatusUpdateComplete)
	case strings.HasPrefix(string(status), "UPDATE_ROLLBACK_"):
		return string(types.StackStatusUpdateFailed)
	default:
		return string(status)
	}
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}
