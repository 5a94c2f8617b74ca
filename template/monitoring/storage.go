package monitoring

import (
	"slices"
	"strconv"

	"clusterform/internal/config"
)

// draw gives each file system a row of its own: throughput, operations, and what it can run out of.
func (s Storage) draw(b *layout) {
	var graphs []widget
	switch s.Config.StorageType {
	case config.EBS:
		graphs = s.ebsGraphs()
	case config.EFS:
		graphs = s.efsGraphs()
	default:
		graphs = s.fsxGraphs()
	}
	b.heading(s.Config.StorageType + " storage at `" + s.Config.MountDir + "`")
	b.row(panelHeight, graphs...)
}

func (s Storage) ebsGraphs() []widget {
	volumes := s.metricSources("AWS/EBS", "VolumeId")
	graphs := []widget{
		volumes.readWrite("Throughput (bytes/s)", "VolumeReadBytes", "VolumeWriteBytes"),
		volumes.readWrite("Operations (per s)", "VolumeReadOps", "VolumeWriteOps"),
		volumes.gauges("Requests waiting", "Average", labeledMetric{"VolumeQueueLength", "Queue"}),
	}
	if slices.Contains([]string{"gp2", "st1", "sc1"}, s.Config.EBS.VolumeType) {
		graphs = append(graphs, volumes.gauges("Burst credit left (%)", "Minimum", labeledMetric{"BurstBalance", "Credit"}))
	}
	return graphs
}

func (s Storage) efsGraphs() []widget {
	system := s.metricSources("AWS/EFS", "FileSystemId")
	graphs := []widget{
		system.readWrite("Throughput (bytes/s)", "DataReadIOBytes", "DataWriteIOBytes"),
		system.gauges("Throughput allowed (bytes/s)", "Minimum", labeledMetric{"PermittedThroughput", "Allowed"}),
	}
	if s.Config.EFS.PerformanceMode == "generalPurpose" {
		graphs = append(graphs, system.gauges("Operations (% of the limit)", "Maximum", labeledMetric{"PercentIOLimit", "Peak"}))
	}
	if s.Config.EFS.ThroughputMode == "bursting" {
		graphs = append(graphs, system.gauges("Burst credit left (bytes)", "Minimum", labeledMetric{"BurstCreditBalance", "Credit"}))
	}
	return graphs
}

func (s Storage) fsxGraphs() []widget {
	var system metricSources
	var space widget
	switch s.Config.StorageType {
	case config.FSxONTAP, config.FSxOpenZFS:
		used := "UsedStorageCapacity"
		if s.Config.StorageType == config.FSxONTAP {
			used = "StorageUsed"
		}
		system = s.metricSources("AWS/FSx", "VolumeId", "FileSystemId", s.FileSystemID)
		space = system.gauges("Space (bytes)", "Maximum", labeledMetric{used, "Used"}, labeledMetric{"StorageCapacity", "Capacity"})
	default:
		dimension := "FileSystemId"
		if s.Config.StorageType == config.FileCache {
			dimension = "FileCacheId"
		}
		system = s.metricSources("AWS/FSx", dimension)
		space = system.gauges("Space on the fullest disk (bytes)", "Minimum", labeledMetric{"FreeDataStorageCapacity", "Free"})
	}
	return []widget{
		system.readWrite("Throughput (bytes/s)", "DataReadBytes", "DataWriteBytes"),
		system.readWrite("Operations (per s)", "DataReadOperations", "DataWriteOperations"),
		space,
	}
}

// metricSources has one for each id, which goes into the dimension named. The parent's dimensions come before it.
func (s Storage) metricSources(namespace, dimension string, parent ...any) metricSources {
	all := metricSources{namespace: namespace}
	for i, id := range s.IDs {
		each := metricSource{dimensions: slices.Concat(parent, []any{dimension, id})}
		if len(s.IDs) > 1 {
			each.name = "#" + strconv.Itoa(i+1)
		}
		all.list = append(all.list, each)
	}
	return all
}
