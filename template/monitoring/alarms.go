package monitoring

import (
	"slices"

	"clusterform/internal/release"
	"clusterform/template/cfn"
)

// headMetric is a metric of the head node that has an alarm.
type headMetric struct {
	// name is part of the alarm's name and logical id.
	name, title       string
	namespace, metric string
	// dimensions alternates names and values.
	dimensions []any
	threshold  int
	// heartbeat says that the alarm is for a value below the threshold, or none, for ten minutes.
	heartbeat bool
}

const heartbeatMetric = "ClustermgtdHeartbeat"

// headMetrics returns those that the cluster has. The heartbeat is read from the logs, by a filter that comes with the alarms.
func (c Cluster) headMetrics() []headMetric {
	instance := []any{"InstanceId", c.HeadNode.Ref()}
	metrics := []headMetric{
		{name: "Health", title: "Failed status checks", namespace: "AWS/EC2", metric: "StatusCheckFailed", dimensions: instance},
		{name: "Cpu", title: "CPU in use (%)", namespace: "AWS/EC2", metric: "CPUUtilization", dimensions: instance, threshold: 90},
		{name: "Mem", title: "Memory in use (%)", namespace: "CWAgent", metric: "mem_used_percent", dimensions: instance, threshold: 90},
		{
			name: "Disk", title: "Root disk in use (%)", namespace: "CWAgent", metric: "disk_used_percent",
			dimensions: slices.Concat(instance, []any{"path", "/"}), threshold: 90,
		},
	}
	if c.Config.Release.Has(release.Since("3.15.0")) && c.LogGroup != nil && c.Config.Monitoring.Alarms.Enabled {
		metrics = append(metrics, headMetric{
			name: heartbeatMetric, title: "Heartbeats of clustermgtd", namespace: healthNamespace, metric: heartbeatMetric,
			dimensions: slices.Concat([]any{"ClusterName", c.Name}, instance), threshold: 1, heartbeat: true,
		})
	}
	return metrics
}

// addAlarms returns the alarm that sums up the others first.
func (c Cluster) addAlarms(t *cfn.Template) []*cfn.Resource {
	var alarms []*cfn.Resource
	var conditions []any
	for _, metric := range c.headMetrics() {
		alarm := c.addAlarm(t, metric)
		alarms = append(alarms, alarm)
		conditions = append(conditions, cfn.Concat(`ALARM("`, alarm.Attr("Arn"), `")`))
	}
	composite := t.Add(cfn.LogicalID("HeadNodeAlarm", "Resource"), "AWS::CloudWatch::CompositeAlarm", cfn.Map{
		"AlarmName":        c.Name + "-HeadNode",
		"AlarmDescription": "Any alarm of the head node of cluster " + c.Name,
		"AlarmRule":        cfn.Concat("(", cfn.Join(" OR ", conditions), ")"),
	})
	alarms = append([]*cfn.Resource{composite}, alarms...)
	if c.Config.Release.Has(release.Since("3.15.0")) {
		// A head node that is still booting would set them off.
		for _, alarm := range alarms {
			alarm.DependsOn(c.WaitCondition)
		}
	}
	return alarms
}

func (c Cluster) addAlarm(t *cfn.Template, m headMetric) *cfn.Resource {
	var dimensions []cfn.Map
	for pair := range slices.Chunk(m.dimensions, 2) {
		dimensions = append(dimensions, cfn.Map{"Name": pair[0], "Value": pair[1]})
	}
	comparison, minutes, missing := "GreaterThanThreshold", 1, ""
	switch {
	case m.heartbeat:
		comparison, minutes, missing = "LessThanThreshold", 10, "breaching"
		c.addMetricFilter(t, healthMetric{name: m.metric, pattern: `{ $.event-type = "clustermgtd-heartbeat" }`, value: "1"},
			"Count", cfn.Map{"Key": "InstanceId", "Value": "$.instance-id"})
	case c.Config.Release.Has(release.Since("3.15.0")):
		missing = "missing"
	}
	return t.Add(cfn.LogicalID("HeadNode"+m.name+"Alarm", "Resource"), "AWS::CloudWatch::Alarm", cfn.Map{
		"AlarmName":          c.Name + "-HeadNode-" + m.name,
		"AlarmDescription":   m.title + " on the head node of cluster " + c.Name,
		"Namespace":          m.namespace,
		"MetricName":         m.metric,
		"Dimensions":         dimensions,
		"Statistic":          "Maximum",
		"Period":             60,
		"EvaluationPeriods":  minutes,
		"DatapointsToAlarm":  minutes,
		"ComparisonOperator": comparison,
		"Threshold":          m.threshold,
		"TreatMissingData":   cfn.Optional(missing),
	})
}
