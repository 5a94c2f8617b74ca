package template

import (
	"cmp"

	"clusterform/template/cfn"
)

// defaultRetentionDays holds for the cleanup functions' logs while the cluster's are off.
const defaultRetentionDays = 180

// addLogGroup names the group after the minute of its creation, since an earlier cluster's may have been retained.
func (c *cluster) addLogGroup() {
	const id = "CloudWatchLogGroup"
	if !c.Config.Monitoring.Logs.CloudWatch.Enabled {
		return
	}
	name := cmp.Or(c.deployed[id].Get("LogGroupName").Scalar(), "/aws/parallelcluster/"+c.Name+"-"+c.Now.UTC().Format("200601021504"))
	c.root.Parameter("ClusterCWLogGroup", "The log group of all nodes", name)
	c.logGroup = c.addLogs(id, name)
}

func (c *cluster) addLogs(id string, name any) *cfn.Resource {
	logs := c.Config.Monitoring.Logs.CloudWatch
	days := logs.RetentionInDays
	if !logs.Enabled && days != 0 {
		days = defaultRetentionDays
	}
	group := c.root.Add(id, "AWS::Logs::LogGroup", cfn.Map{"LogGroupName": name, "RetentionInDays": cfn.Optional(days)})
	group.DeletionPolicy = logs.DeletionPolicy
	return group
}

func (c *cluster) logGroupName() any {
	if c.logGroup == nil {
		return none
	}
	return c.logGroup.Properties["LogGroupName"]
}
