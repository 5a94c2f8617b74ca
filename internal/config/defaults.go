package config

import (
	"cmp"
	"reflect"
	"slices"
)

// This file holds the defaults that depend on other fields. DecodeFor calls deriveDefaults on every section, given
// or not, once the sections below it are complete.

func (c *Cluster) deriveDefaults(d *decoder) {
	for i := range c.LoginNodes.Pools {
		ssh := &c.LoginNodes.Pools[i].SSH
		if d.schema.Child("LoginNodes").Child("Pools").Child("Ssh").has("KeyName") {
			ssh.KeyName = cmp.Or(ssh.KeyName, c.HeadNode.SSH.KeyName)
		}
		ssh.AllowedIPs = cmp.Or(ssh.AllowedIPs, c.HeadNode.SSH.AllowedIPs)
	}
}

func (q *Queue) deriveDefaults(*decoder) {
	switch {
	case !q.flexible():
		q.AllocationStrategy = ""
	case q.CapacityType != CapacityBlock:
		q.AllocationStrategy = cmp.Or(q.AllocationStrategy, "lowest-price")
	}
}

func (q *Queue) flexible() bool {
	return slices.ContainsFunc(q.ComputeResources, func(r ComputeResource) bool { return r.Flexible() })
}

func (v *RootVolume) deriveDefaults(*decoder) {
	v.IOPS, v.Throughput = volumePerformance(v.VolumeType, v.IOPS, v.Throughput)
}

func (e *EBSSettings) deriveDefaults(*decoder) {
	e.IOPS, e.Throughput = volumePerformance(e.VolumeType, e.IOPS, e.Throughput)
	if e.VolumeID == "" {
		e.DeletionPolicy = cmp.Or(e.DeletionPolicy, Delete)
	}
}

func volumePerformance(volumeType string, givenIOPS, givenThroughput *int) (iops, throughput *int) {
	switch volumeType {
	case "gp3":
		iops, throughput = new(3000), new(125)
	case "io1", "io2":
		iops = new(100)
	}
	return cmp.Or(givenIOPS, iops), cmp.Or(givenThroughput, throughput)
}

func (e *EFSSettings) deriveDefaults(*decoder) {
	if e.FileSystemID == "" {
		e.DeletionPolicy = cmp.Or(e.DeletionPolicy, Delete)
	}
}

func (l *LustreSettings) deriveDefaults(*decoder) {
	if l.FileSystemID == "" {
		l.DeletionPolicy = cmp.Or(l.DeletionPolicy, Delete)
	}
	if l.FileSystemID != "" || l.BackupID != "" {
		l.DeploymentType = ""
	}
}

// The settings of the entry's own StorageType get their defaults, and empty ones of another type are dropped.
func (s *SharedStorage) deriveDefaults(d *decoder) {
	for _, field := range d.schema.Child("SharedStorage").Fields {
		switch settings := reflect.ValueOf(s).Elem().FieldByIndex(field.index); {
		case field.Kind != KindSection:
		case field.Key != s.StorageType+"Settings":
			settings.SetZero()
		case settings.IsNil():
			d.section(field, nil, s.Path(field.Key), allocated(settings))
		}
	}
}
