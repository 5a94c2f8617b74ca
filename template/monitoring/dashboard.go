package monitoring

import (
	"slices"

	"clusterform/template/cfn"
)

// addDashboard orders the sections as one troubleshoots: alarms, the fleet, the head node, storage, then the logs.
func (c Cluster) addDashboard(t *cfn.Template, alarms []*cfn.Resource, health []healthGroup) {
	b := &layout{region: c.Region}
	drawAlarms(b, alarms)
	c.drawFleet(b, health)
	c.drawHeadNode(b)
	for _, storage := range c.Storage {
		storage.draw(b)
	}
	c.drawLogs(b)
	t.Add(cfn.LogicalID("CloudwatchDashboard", "Resource"), "AWS::CloudWatch::Dashboard", cfn.Map{
		"DashboardName": c.Name + "-" + c.Region,
		"DashboardBody": cfn.JSONText(cfn.Map{"start": "-PT6H", "widgets": b.widgets}),
	})
}

func drawAlarms(b *layout, alarms []*cfn.Resource) {
	if len(alarms) == 0 {
		return
	}
	var arns []any
	for _, alarm := range alarms {
		arns = append(arns, alarm.Attr("Arn"))
	}
	b.row(2, widget{"alarm", cfn.Map{"title": "Alarms", "alarms": arns}})
}

func (c Cluster) drawFleet(b *layout, health []healthGroup) {
	if len(health) == 0 {
		return
	}
	var graphs []widget
	for _, group := range health {
		var lines []series
		for _, metric := range group.metrics {
			lines = append(lines, series{
				namespace: healthNamespace, metric: metric.name, dimensions: []any{"ClusterName", c.Name},
				label: metric.label, stat: group.stat,
			})
		}
		graphs = append(graphs, graph(group.title, group.limit, lines...))
	}
	b.heading("Compute fleet")
	b.row(panelHeight, graphs...)
}

func (c Cluster) drawHeadNode(b *layout) {
	var graphs []widget
	for _, m := range c.headMetrics() {
		var limit annotation
		switch {
		case m.heartbeat:
			limit = annotation{"Alarm below", m.threshold}
		case c.Config.Monitoring.Alarms.Enabled:
			limit = annotation{"Alarm above", m.threshold}
		}
		line := series{namespace: m.namespace, metric: m.metric, dimensions: m.dimensions, label: "Peak", stat: "Maximum"}
		graphs = append(graphs, graph(m.title, limit, line))
	}
	b.heading("Head node")
	for row := range slices.Chunk(graphs, widgetsPerRow) {
		b.row(panelHeight, row...)
	}

	instance := metricSources{"AWS/EC2", []metricSource{{dimensions: []any{"InstanceId", c.HeadNode.Ref()}}}}
	b.row(panelHeight,
		instance.rates("Network (bytes/s)", labeledMetric{"NetworkIn", "In"}, labeledMetric{"NetworkOut", "Out"}),
		instance.readWrite("All EBS volumes (bytes/s)", "EBSReadBytes", "EBSWriteBytes"),
		instance.readWrite("All EBS volumes (operations/s)", "EBSReadOps", "EBSWriteOps"))
}

// drawLogs relies on the names of the log streams: host name, instance id and log, joined by dots.
func (c Cluster) drawLogs(b *layout) {
	if c.LogGroup == nil {
		return
	}
	group := c.logGroupName()
	onHeadNode := func(title, logs string) widget {
		return logTable(title, group, "@message", "@logStream like /", c.HeadNode.Ref(), `\.(`+logs+")$/")
	}
	b.heading("Logs")
	b.row(panelHeight, logTable("Errors on any node", group, "@logStream, @message", "@message like /ERROR|FATAL|CRITICAL|error:/"))
	b.row(panelHeight,
		onHeadNode("Scheduler (slurmctld)", "slurmctld"),
		onHeadNode("Fleet manager (clustermgtd)", "clustermgtd"))
	b.row(panelHeight,
		onHeadNode("Nodes launched and released", "slurm_resume|slurm_suspend"),
		onHeadNode("Head node set-up and updates", "cloud-init|cfn-init|cfn-hup|chef-client"))
	system := []widget{onHeadNode("Head node system log", "system-messages|syslog|supervisord")}
	if c.Config.HeadNode.DCV.Enabled {
		system = append(system, onHeadNode("Remote desktop", "dcv-.*|Xdcv"))
	}
	b.row(panelHeight, system...)
}
