package config

import (
	"encoding/json"
	"slices"
	"strings"

	"clusterform/internal/document"
)

// This file holds the rules that span several fields. DecodeFor calls check on each section that was given.

const (
	reservedTagPrefix = "parallelcluster:"
	// CustomResourceTag is the one reserved tag that a config may hold. The official custom resource adds it.
	CustomResourceTag = reservedTagPrefix + "custom_resource"
)

// filled reports whether a key was given with something in it. An empty text, list or map conflicts with nothing.
func (s Section) filled(key string) bool {
	node := s.node.Get(key)
	return node != nil && (node.Text != "" || len(node.Items) > 0 || len(node.Fields) > 0)
}

// excludes reports each of the other keys that is filled beside key.
func (d *decoder) excludes(s Section, key string, others ...string) {
	for _, other := range others {
		if s.filled(key) && s.filled(other) {
			d.report(s.Path(other), "cannot be used together with %s; keep one of them", key)
		}
	}
}

func (d *decoder) storageField(key string) *Field { return d.schema.Child("SharedStorage").Child(key) }

// existingTakesOnly reports the settings that describe new storage, if FileSystemId names an existing one.
func (d *decoder) existingTakesOnly(s Section, settings string, mountOptions ...string) {
	const idKey = "FileSystemId"
	if !s.Given(idKey) {
		return
	}
	for _, key := range d.storageField(settings).keys() {
		if s.Given(key) && key != idKey && !slices.Contains(mountOptions, key) {
			d.report(s.Path(key), "does not apply to the existing file system that %s names; remove one of them", idKey)
		}
	}
}

func (d *decoder) checkTags(tags []Tag) {
	seen := make(map[string]bool, len(tags))
	for _, tag := range tags {
		switch {
		case strings.HasPrefix(tag.Key, reservedTagPrefix) && tag.Key != CustomResourceTag:
			d.report(tag.Path("Key"), "keys that start with %s are reserved; choose another", reservedTagPrefix)
		case tag.Key != "" && seen[tag.Key]:
			d.report(tag.Path("Key"), "the tag %q is already in this list; keep one of them", tag.Key)
		}
		seen[tag.Key] = true
	}
}

func (c *Cluster) check(d *decoder) { d.checkTags(c.Tags) }

func (q *Queue) check(d *decoder) { d.checkTags(q.Tags) }

func (r *ComputeResource) check(d *decoder) {
	d.checkTags(r.Tags)
	d.excludes(r.Section, "InstanceType", "Instances")
	reserved := r.CapacityReservationTarget != nil && r.CapacityReservationTarget.filled("CapacityReservationId")
	if !r.filled("InstanceType") && !r.Given("Instances") && !reserved {
		d.report(r.Path(), "has no instance type; add InstanceType, Instances or CapacityReservationTarget.CapacityReservationId")
	}
	seen := make(map[string]bool, len(r.Instances))
	for _, instance := range r.Instances {
		if instance.InstanceType != "" && seen[instance.InstanceType] {
			d.report(instance.Path("InstanceType"), "%.40q is already in this list; keep one of them", instance.InstanceType)
		}
		seen[instance.InstanceType] = true
	}
}

func (t *CapacityReservationTarget) check(d *decoder) {
	const id, group = "CapacityReservationId", "CapacityReservationResourceGroupArn"
	d.excludes(t.Section, id, group)
	if !t.filled(id) && !t.filled(group) {
		d.report(t.Path(), "names no reservation; add %s or %s", id, group)
	}
}

func (d *decoder) checkSecurityGroups(networking Section) {
	d.excludes(networking, "SecurityGroups", "AdditionalSecurityGroups")
}

func (n *HeadNodeNetworking) check(d *decoder) { d.checkSecurityGroups(n.Section) }

func (n *QueueNetworking) check(d *decoder) { d.checkSecurityGroups(n.Section) }

func (n *PoolNetworking) check(d *decoder) { d.checkSecurityGroups(n.Section) }

func (i *NodeIAM) check(d *decoder) {
	d.excludes(i.Section, "InstanceProfile", "InstanceRole", "AdditionalIamPolicies", "S3Access")
	d.excludes(i.Section, "InstanceRole", "AdditionalIamPolicies", "S3Access")
}

func (a *Action) check(d *decoder) {
	switch {
	case a.Given("Script") && a.Given("Sequence"):
		d.report(a.Path("Sequence"), "cannot be used together with Script; make that script an item of the sequence")
	case !a.Given("Script") && !a.Given("Sequence"):
		d.report(a.Path(), "has nothing to run; add Script or Sequence")
	}
}

// A queue's root volume takes any VolumeType, but the head node's only those of a shared volume.
func (s *HeadNodeStorage) check(d *decoder) {
	volumeTypes := d.storageField("EbsSettings").Child("VolumeType").oneOf
	if given := s.node.Get("RootVolume", "VolumeType"); given != nil && given.Kind == document.String {
		if fault := notOneOf(given.Text, volumeTypes); fault != "" {
			d.report(s.RootVolume.Path("VolumeType"), "%s", fault)
		}
	}
}

func (s *SharedStorage) check(d *decoder) {
	if strings.TrimPrefix(s.MountDir, "/") == "NONE" {
		d.report(s.Path("MountDir"), "the nodes read NONE as no storage at all; choose another directory")
	}
	if s.StorageType == "" {
		return
	}
	own := s.StorageType + "Settings"
	for _, storageType := range d.storageField("StorageType").oneOf {
		if key := storageType + "Settings"; key != own && s.filled(key) {
			d.report(s.Path(key), "does not go with StorageType %s, which takes %s", s.StorageType, own)
		}
	}
	if !s.Given(own) && (s.StorageType == FSxOpenZFS || s.StorageType == FSxONTAP || s.StorageType == FileCache) {
		d.report(s.Path(own), "is required, since %s storage must already exist; add it with the id", s.StorageType)
	}
}

func (e *EFSSettings) check(d *decoder) {
	d.existingTakesOnly(e.Section, "EfsSettings", "AccessPointId", "EncryptionInTransit", "IamAuthorization")
	switch provisioned := e.ThroughputMode == "provisioned"; {
	case provisioned && !e.Given("ProvisionedThroughput"):
		d.report(e.Path("ProvisionedThroughput"), "is required with ThroughputMode: provisioned; add it")
	case !provisioned && e.Given("ProvisionedThroughput"):
		d.report(e.Path("ThroughputMode"), "must be provisioned for ProvisionedThroughput to apply; set it, or remove the throughput")
	}
}

func (l *LustreSettings) check(d *decoder) {
	d.existingTakesOnly(l.Section, "FsxLustreSettings")
	for _, key := range []string{
		"DeploymentType", "StorageCapacity", "PerUnitStorageThroughput", "KmsKeyId",
		"ImportPath", "ExportPath", "ImportedFileChunkSize",
	} {
		if l.Given("BackupId") && l.Given(key) {
			d.report(l.Path(key), "comes from the backup that BackupId names; remove one of them")
		}
	}
}

func (c *Cookbook) check(d *decoder) {
	if c.ExtraChefAttributes != "" && !json.Valid([]byte(c.ExtraChefAttributes)) {
		d.report(c.Path("ExtraChefAttributes"), "must be text that holds valid JSON")
	}
}
