package monitoring

import (
	"slices"
	"strconv"

	"clusterform/internal/config"
)

// draw gives each file system a row of its own: throughput, operations, and what it can run out of.
func (s Storage) draw(b *board) {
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
	volumes := s.subjects("AWS/EBS", "VolumeId")
	graphs := []widget{
		volumes.readWrite("Throughput (bytes/s)", "VolumeReadBytes", "VolumeWriteBytes"),
		volumes.readWrite("Operations (per s)", "VolumeReadOps", "VolumeWriteOps"),
		volumes.levels("Requests waiting", "Average", reading{"VolumeQueueLength", "Queue"}),
	}
	if slices.Contains([]string{"gp2", "st1", "sc1"}, s.Config.EBS.VolumeType) {
		graphs = append(graphs, volumes.levels("Burst credit left (%)", "Minimum", reading{"BurstBalance", "Credit"}))
	}
	return graphs
}

func (s Storage) efsGraphs() []widget {
	system := s.subjects("AWS/EFS", "FileSystemId")
	graphs := []widget{
		system.readWrite("Throughput (bytes/s)", "DataReadIOBytes", "DataWriteIOBytes"),
		system.levels("Throughput allowed (bytes/s)", "Minimum", reading{"PermittedThroughput", "Allowed"}),
	}
	if s.Config.EFS.PerformanceMode == "generalPurpose" {
		graphs = append(graphs, system.levels("Operations (% of the limit)", "Maximum", reading{"PercentIOLimit", "Peak"}))
	}
	if s.Config.EFS.ThroughputMode == "bursting" {
		graphs = append(graphs, system.levels("Burst credit left (bytes)", "Minimum", reading{"BurstCreditBalance", "Credit"}))
	}
	return graphs
}

func (s Storage) fsxGraphs() []widget {
	var system subjects
	var space widget
	switch s.Config.StorageType {
	case config.FSxONTAP, config.FSxOpenZFS:
		used := "UsedStorageCapacity"
		if s.Config.StorageType == config.FSxONTAP {
			used = "StorageUsed"
		}
		system = s.subjects("AWS/FSx", "VolumeId", "FileSystemId", s.FileSystemID)
		space = system.levels("Space (bytes)", "Maximum", reading{used, "Used"}, reading{"StorageCapacity", "Capacity"})
	default:
		dimension := "FileSystemId"
		if s.Config.StorageType == config.FileCache {
			dimension = "FileCacheId"
		}
		system = s.subjects("AWS/FSx", dimension)
		space = system.levels("Space on the fullest disk (bytes)", "Minimum", reading{"FreeDataStorageCapacity", "Free"})
	}
	return []widget{
		system.readWrite("Throughput (bytes/s)", "DataReadBytes", "DataWriteBytes"),
		system.readWrite("Operations (per s)", "DataReadOperations", "DataWriteOperations"),
		space,
	}
}

// subjects has one for each id, which goes into the dimension named. The parent's dimensions come before it.
func (s Storage) subjects(namespace, dimension string, parent ...any) subjects {
	all := subjects{namespace: namespace}
	for i, id := range s.IDs {
		each := subject{dimensions: slices.Concat(parent, []any{dimension, id})}
		if len(s.IDs) > 1 {
			each.name = "#" + strconv.Itoa(i+1)
		}
		all.list = append(all.list, each)
	}
	return all
}
