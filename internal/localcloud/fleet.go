package localcloud

import (
	"slices"
	"strings"
	"time"

	"clusterform/internal/localcloud/wire"
)

const fleetItem = "COMPUTE_FLEET"

// fleets holds the item that each cluster's head node keeps in its DynamoDB table.
type fleets struct {
	byStack map[*stack]*fleet
	delay   time.Duration
}

type fleet struct {
	// history ends with the current status.
	history []string
	changed time.Time
}

func (f *fleets) publish(cluster *stack, status string, now time.Time) *fleet {
	if f.byStack == nil {
		f.byStack = map[*stack]*fleet{}
	}
	if f.byStack[cluster] == nil {
		f.byStack[cluster] = &fleet{}
	}
	item := f.byStack[cluster]
	item.history, item.changed = append(item.history, status), now
	return item
}

func (f *fleet) status() string { return f.history[len(f.history)-1] }

// writeFleet sets the status and plays the head node: it takes up a request halfway through the delay, and has
// carried it out at the end, unless someone has written the item since. A head node that is not running does nothing.
func (c *Cloud) writeFleet(cluster *stack, status string) {
	item := c.fleets.publish(cluster, status, c.now)
	next := map[string]string{
		"STOP_REQUESTED": "STOPPING", "STOPPING": "STOPPED", "START_REQUESTED": "STARTING", "STARTING": "RUNNING",
	}[status]
	if next == "" {
		return
	}
	written := len(item.history)
	c.once(func() bool { return c.fleets.delay != Forever && c.headNodeRuns(cluster) }, func() {
		c.later(c.fleets.delay/2, func() {
			if len(item.history) != written {
				return
			}
			if c.writeFleet(cluster, next); next == "STOPPED" {
				c.terminateComputeNodes(cluster)
			}
		})
	})
}

func (c *Cloud) headNodeRuns(cluster *stack) bool {
	r := cluster.resources["HeadNode"]
	if r == nil {
		return true
	}
	instance := c.compute.find(r.PhysicalID)
	return instance == nil || instance.State == "running"
}

func (c *Cloud) terminateComputeNodes(cluster *stack) {
	for _, instance := range c.compute.instances {
		if instance.Region == cluster.region && instance.Tags[clusterTag] == cluster.Name && instance.Tags[nodeTypeTag] == "Compute" {
			instance.State = "terminated"
		}
	}
}

// SetFleet writes a cluster's fleet status, as an administrator or the head node would.
func (c *Cloud) SetFleet(nameOrID, status string) {
	defer c.enter()()
	c.writeFleet(c.formation.mustLookUp(nameOrID), status)
}

// SetFleetDelay sets how long head nodes take to stop or start a fleet. The default is 30 seconds. With Forever they
// answer no request until the delay is set again.
func (c *Cloud) SetFleetDelay(d time.Duration) {
	defer c.enter()()
	c.fleets.delay = d
}

// FleetHistory returns every status that a cluster's fleet has had, oldest first.
func (c *Cloud) FleetHistory(nameOrID string) []string {
	defer c.enter()()
	if item := c.fleets.byStack[c.formation.lookUp(nameOrID)]; item != nil {
		return slices.Clone(item.history)
	}
	return nil
}

// Fleet returns a cluster's fleet status, or "" if it never had one.
func (c *Cloud) Fleet(nameOrID string) string {
	if history := c.FleetHistory(nameOrID); len(history) > 0 {
		return history[len(history)-1]
	}
	return ""
}

var dynamoDBService = service{
	protocol: wire.JSON,
	handlers: map[string]handler{"GetItem": (*Cloud).getItem, "UpdateItem": (*Cloud).updateItem},
	resource: func(_ *Cloud, call Call) string { return call.arn("table/" + call.Input.Text("TableName")) },
}

// fleetOf returns a nil fleet while the table exists and the item does not.
func (c *Cloud) fleetOf(call Call) (*stack, *fleet, error) {
	name, ours := strings.CutPrefix(call.Input.Text("TableName"), "parallelcluster-")
	cluster := c.formation.find(call.Region, name)
	if !ours || cluster == nil || !cluster.isCluster() || cluster.status == "ROLLBACK_COMPLETE" {
		return nil, nil, refuse("ResourceNotFoundException", "Requested resource not found")
	}
	if call.Input.Child("Key", "Id").Text("S") != fleetItem {
		return cluster, nil, nil
	}
	return cluster, c.fleets.byStack[cluster], nil
}

func (c *Cloud) getItem(call Call) (wire.Fields, error) {
	_, item, err := c.fleetOf(call)
	if item == nil {
		return nil, err
	}
	return wire.Fields{"Item": wire.Fields{
		"Id": wire.Fields{"S": fleetItem},
		"Data": wire.Fields{"M": wire.Fields{
			"status":                wire.Fields{"S": item.status()},
			"lastStatusUpdatedTime": wire.Fields{"S": item.changed.UTC().Format("2006-01-02 15:04:05.000000-07:00")},
		}},
	}}, nil
}

func (c *Cloud) updateItem(call Call) (wire.Fields, error) {
	cluster, item, err := c.fleetOf(call)
	if err != nil {
		return nil, err
	}
	wanted, expected := statusIn(call.Input, "UpdateExpression"), statusIn(call.Input, "ConditionExpression")
	switch {
	case call.Input.Has("ConditionExpression") && (item == nil || item.status() != expected):
		return nil, refuse("ConditionalCheckFailedException", "The conditional request failed")
	case item == nil || wanted == "":
		return nil, refuse("ValidationException", "The document path provided in the update expression is invalid for update")
	}
	c.writeFleet(cluster, wanted)
	return nil, nil
}

// statusIn returns what an expression of the form "a = :x, b = :y" sets Data.status to, or compares it with.
func statusIn(in wire.Fields, expression string) string {
	for term := range strings.SplitSeq(strings.TrimPrefix(strings.TrimPrefix(in.Text(expression), "SET "), "set "), ",") {
		target, value, _ := strings.Cut(strings.ReplaceAll(term, " ", ""), "=")
		outer, inner, _ := strings.Cut(target, ".")
		if names := in.Child("ExpressionAttributeNames"); names.Text(outer) == "Data" && names.Text(inner) == "status" {
			return in.Child("ExpressionAttributeValues", value).Text("S")
		}
	}
	return ""
}
