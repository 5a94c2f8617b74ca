package monitoring

import "clusterform/template/cfn"

// vital is a metric of the head node that has an alarm.
type vital struct {
	// name is part of the alarm's name and logical id.
	name, title       string
	namespace, metric string
	// path is the file system that a disk metric is about.
	path      string
	threshold int
}

func vitals() []vital {
	return []vital{
		{name: "Health", title: "Failed status checks", namespace: "AWS/EC2", metric: "StatusCheckFailed"},
		{name: "Cpu", title: "CPU in use (%)", namespace: "AWS/EC2", metric: "CPUUtilization", threshold: 90},
		{name: "Mem", title: "Memory in use (%)", namespace: "CWAgent", metric: "mem_used_percent", threshold: 90},
		{name: "Disk", title: "Root disk in use (%)", namespace: "CWAgent", metric: "disk_used_percent", path: "/", threshold: 90},
	}
}

// addAlarms returns the alarm that sums up the others first.
func (c Cluster) addAlarms(t *cfn.Template) []*cfn.Resource {
	var alarms []*cfn.Resource
	var conditions []any
	for _, v := range vitals() {
		dimensions := []cfn.Map{{"Name": "InstanceId", "Value": c.HeadNode.Ref()}}
		if v.path != "" {
			dimensions = append(dimensions, cfn.Map{"Name": "path", "Value": v.path})
		}
		alarm := t.Add(cfn.LogicalID("HeadNode"+v.name+"Alarm", "Resource"), "AWS::CloudWatch::Alarm", cfn.Map{
			"AlarmName":          c.Name + "-HeadNode-" + v.name,
			"AlarmDescription":   v.title + " on the head node of cluster " + c.Name,
			"Namespace":          v.namespace,
			"MetricName":         v.metric,
			"Dimensions":         dimensions,
			"Statistic":          "Maximum",
			"Period":             60,
			"EvaluationPeriods":  1,
			"DatapointsToAlarm":  1,
			"ComparisonOperator": "GreaterThanThreshold",
			"Threshold":          v.threshold,
		})
		alarms = append(alarms, alarm)
		conditions = append(conditions, cfn.Concat(`ALARM("`, alarm.Attr("Arn"), `")`))
	}
	composite := t.Add(cfn.LogicalID("HeadNodeAlarm", "Resource"), "AWS::CloudWatch::CompositeAlarm", cfn.Map{
		"AlarmName":        c.Name + "-HeadNode",
		"AlarmDescription": "Any alarm of the head node of cluster " + c.Name,
		"AlarmRule":        cfn.Concat("(", cfn.Join(" OR ", conditions), ")"),
	})
	return append([]*cfn.Resource{composite}, alarms...)
}
