package monitoring

import (
	"slices"

	"clusterform/internal/config"
	"clusterform/template/cfn"
)

const healthNamespace = "ParallelCluster"

// healthMetric is read from the events that the AMI's daemons log. Its name and pattern are those of the official
// release to the letter, since people's own alarms depend on them.
type healthMetric struct {
	name, label string
	pattern     string
	// value is a number or a field of the event.
	value string
}

// healthGroup is the metrics of one graph.
type healthGroup struct {
	title      string
	unit, stat string
	metrics    []healthMetric
	// limit is drawn as a line, if it has a label.
	limit annotation
}

func (c Cluster) healthGroups() []healthGroup {
	queues := c.Config.Scheduling.SlurmQueues
	groups := []healthGroup{launchFailures(), lostNodes(slices.ContainsFunc(queues, checksGPUs))}
	if slices.ContainsFunc(queues, func(queue config.Queue) bool { return queue.CustomActions.Present() }) {
		groups = append(groups, actionFailures())
	}
	return append(groups, idleTime(c.Config.Scheduling.SlurmSettings.ScaledownIdletime))
}

func checksGPUs(queue config.Queue) bool {
	return queue.HealthChecks.GPU.On() || slices.ContainsFunc(queue.ComputeResources, func(resource config.ComputeResource) bool {
		return resource.HealthChecks.GPU.On()
	})
}

// counted is a metric of events that carry their own count. An empty failure matches any.
func counted(name, label, event, failure string) healthMetric {
	if failure != "" {
		event += " && $.detail.failure-type = " + failure
	}
	return healthMetric{name, label, "{ $.event-type = " + event + ` && $.scheduler = "slurm" }`, "$.detail.count"}
}

// detailed is the pattern of an event with conditions on its details.
func detailed(event, conditions string) string {
	return `{ $.event-type = "` + event + `" && $.scheduler = "slurm" && ` + conditions + "}"
}

func launchFailures() healthGroup {
	const event = "node-launch-failure-count"
	return healthGroup{title: "Nodes that could not be launched", unit: "Count", stat: "Sum", metrics: []healthMetric{
		counted("InsufficientCapacityErrors", "EC2 has no capacity", event, "ice-failures"),
		counted("VcpuLimitErrors", "vCPU quota", event, "vcpu-limit-failures"),
		counted("VolumeLimitErrors", "EBS quota", event, "volume-limit-failures"),
		counted("IamPolicyErrors", "Permission denied", event, "iam-policy-errors"),
		counted("OtherInstanceLaunchFailures", "Other", event, "other-failures"),
	}}
}

func lostNodes(gpuChecks bool) healthGroup {
	const failedCheck = "nodes-failing-health-check-count"
	metrics := []healthMetric{
		counted("EC2HealthCheckErrors", "EC2 status check", failedCheck, "ec2_health_check"),
		counted("ScheduledEventHealthCheckErrors", "EC2 maintenance", failedCheck, "scheduled_event_health_check"),
		counted("NoCorrespondingInstanceErrors", "Instance gone", "invalid-backing-instance-count", ""),
		counted("SlurmNodeNotRespondingErrors", "No answer to Slurm", "node-not-responding-down-count", ""),
		counted("InstanceBootstrapTimeoutErrors", "Too slow to boot", `"protected-mode-error-count" && `+
			`($.detail.failure-type = "static-replacement-timeout-error" || $.detail.failure-type = "dynamic-resume-timeout-error" )`, ""),
	}
	if gpuChecks {
		metrics = append(metrics, healthMetric{"GpuHealthCheckFailures", "GPU check", detailed("compute-node-health-check",
			`$.detail.health-check-name = "Gpu" && $.detail.health-check-result != 0 `), "1"})
	}
	return healthGroup{title: "Nodes taken out of service", unit: "Count", stat: "Sum", metrics: metrics}
}

func actionFailures() healthGroup {
	group := healthGroup{title: "Custom actions that failed", unit: "Count", stat: "Sum"}
	for _, action := range []string{"OnNodeStart", "OnNodeConfigured"} {
		at := func(stage string) string {
			return detailed("custom-action-error", `$.detail.action = "`+action+`" && $.detail.stage = "`+stage+`"`)
		}
		group.metrics = append(group.metrics,
			healthMetric{action + "DownloadErrors", action + ": not fetched", at("downloading"), "1"},
			healthMetric{action + "RunErrors", action + ": script failed", at("executing"), "1"})
	}
	return group
}

func idleTime(scaledownMinutes int) healthGroup {
	group := healthGroup{title: "Longest idle dynamic node (s)", unit: "Seconds", stat: "Maximum", metrics: []healthMetric{{
		"MaxDynamicNodeIdleTime", "Idle for",
		detailed("compute-node-idle-time", `$.detail.node-type = "dynamic"`), "$.detail.longest-idle-time",
	}}}
	// With -1, idle nodes are kept.
	if scaledownMinutes >= 0 {
		group.limit = annotation{"ScaledownIdletime", scaledownMinutes * 60}
	}
	return group
}

func (c Cluster) addMetricFilters(t *cfn.Template, groups []healthGroup) {
	for _, group := range groups {
		for _, metric := range group.metrics {
			c.addMetricFilter(t, metric, group.unit)
		}
	}
}

// addMetricFilter gives the metric the cluster's name as its first dimension.
func (c Cluster) addMetricFilter(t *cfn.Template, metric healthMetric, unit string, dimensions ...cfn.Map) {
	t.Add(metric.name+"Filter", "AWS::Logs::MetricFilter", cfn.Map{
		"LogGroupName":  c.logGroupName(),
		"FilterPattern": metric.pattern,
		"MetricTransformations": []cfn.Map{{
			"MetricNamespace": healthNamespace,
			"MetricName":      metric.name,
			"MetricValue":     metric.value,
			"Unit":            unit,
			"Dimensions":      append([]cfn.Map{{"Key": "ClusterName", "Value": "$.cluster-name"}}, dimensions...),
		}},
	}).DependsOn(c.LogGroup)
}
