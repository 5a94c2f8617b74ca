// Package monitoring adds a cluster's alarms, health metrics and dashboard to its template.
package monitoring

import (
	"clusterform/internal/config"
	"clusterform/template/cfn"
)

// Cluster is what there is to watch.
type Cluster struct {
	Config       *config.Cluster
	Name, Region string
	HeadNode     *cfn.Resource
	// WaitCondition completes once the head node has applied the config.
	WaitCondition *cfn.Resource
	// LogGroup is nil when the cluster sends no logs to CloudWatch.
	LogGroup *cfn.Resource
	Storage  []Storage
}

// Storage is one shared file system.
type Storage struct {
	Config *config.SharedStorage
	// IDs is its volumes, or its one file system or cache, as strings or intrinsic functions.
	IDs []any
	// FileSystemID is the file system that holds an ONTAP or OpenZFS volume.
	FileSystemID string
}

// Add declares whatever the config's Monitoring section switches on.
func Add(t *cfn.Template, c Cluster) {
	var alarms []*cfn.Resource
	if c.Config.Monitoring.Alarms.Enabled {
		alarms = c.addAlarms(t)
	}
	if !c.Config.Monitoring.Dashboards.CloudWatch.Enabled {
		return
	}
	// The release has no health metrics in the isolated regions.
	var health []healthGroup
	if c.LogGroup != nil && !config.Isolated(c.Region) {
		health = c.healthGroups()
		c.addMetricFilters(t, health)
	}
	c.addDashboard(t, alarms, health)
}

func (c Cluster) logGroupName() any { return c.LogGroup.Properties["LogGroupName"] }
