package template

import (
	"bytes"
	"slices"

	"clusterform/internal/config"
	"clusterform/template/cfn"
)

// Replacements lists what an update from the deployed config would destroy, by compiling both. Compile keeps the
// deployed head node whatever the config says, so an update must be refused if a change here concerns it. Storage that
// the new config no longer names is left to the comparison of the configs. The facts are those of the new config alone.
func Replacements(deployed *config.Cluster, in Input) ([]Replacement, error) {
	before, after := in.foundation(deployed), in.foundation(in.Config)
	paths, err := in.headNodeChanges(before, after)
	if err != nil {
		return nil, err
	}
	var found []Replacement
	for _, path := range paths {
		found = append(found, Replacement{Path: path})
	}
	for _, m := range before.mounts {
		if path := after.erases(m); path != "" {
			found = append(found, Replacement{Path: path, Storage: m.config.Name})
		}
	}
	return found, nil
}

func (in Input) foundation(settings *config.Cluster) *cluster {
	in.Config = settings
	in.Config = in.resolvedConfig()
	c := &cluster{Input: in, root: newRoot()}
	c.addFoundation()
	return c
}

// headFingerprint changes whenever the head node would be replaced. Beyond the launch data, it holds what would replace
// a resource that the data refers to, and the operating system, which the cluster's pinned AMI would otherwise hide.
func (c *cluster) headFingerprint() ([]byte, error) {
	data, err := c.headLaunchData()
	parts := []any{data, c.headInterface.Properties["SubnetId"]}
	if profile := c.headIdentity.profile; profile != nil {
		parts = append(parts, profile.Properties["Path"], profile.Properties["InstanceProfileName"])
	}
	if c.Config.CustomAMI(c.Config.HeadNode.Image) == "" {
		parts = append(parts, c.Config.Image.OS)
	}
	return cfn.JSON(parts), err
}

// headNodeChanges blames a changed fingerprint on each field that changes it alone, when it is put back or put forward.
func (in Input) headNodeChanges(before, after *cluster) (paths []string, err error) {
	alters := func(base *cluster, other *cluster) bool {
		if err != nil {
			return false
		}
		var a, b []byte
		if a, err = base.headFingerprint(); err == nil {
			b, err = other.headFingerprint()
		}
		return !bytes.Equal(a, b)
	}
	if !alters(before, after) {
		return nil, err
	}
	for _, field := range headNodeFields() {
		reverted := *after.Config
		field.copy(&reverted, before.Config)
		if alters(after, in.foundation(&reverted)) {
			paths = append(paths, field.path)
		}
	}
	if len(paths) == 0 {
		paths = []string{headNodeName}
	}
	return paths, err
}

type configField struct {
	path string
	copy func(to, from *config.Cluster)
}

func field[T any](path string, of func(*config.Cluster) *T) configField {
	return configField{path, func(to, from *config.Cluster) { *of(to) = *of(from) }}
}

// headNodeFields serve only to name the cause. A field that is missing here is still refused, as part of HeadNode.
func headNodeFields() []configField {
	type c = config.Cluster
	return []configField{
		field("Image.Os", func(c *c) *string { return &c.Image.OS }),
		field("Image.CustomAmi", func(c *c) *string { return &c.Image.CustomAMI }),
		field("HeadNode.Image", func(c *c) *config.NodeImage { return &c.HeadNode.Image }),
		field("HeadNode.InstanceType", func(c *c) *string { return &c.HeadNode.InstanceType }),
		field("HeadNode.DisableSimultaneousMultithreading", func(c *c) *bool { return &c.HeadNode.DisableSimultaneousMultithreading }),
		field("HeadNode.Networking.SubnetId", func(c *c) *string { return &c.HeadNode.Networking.SubnetID }),
		field("HeadNode.Networking.SecurityGroups", func(c *c) *[]string { return &c.HeadNode.Networking.SecurityGroups }),
		field("HeadNode.Networking.AdditionalSecurityGroups", func(c *c) *[]string { return &c.HeadNode.Networking.AdditionalSecurityGroups }),
		field("HeadNode.Networking.Proxy", func(c *c) *config.Proxy { return &c.HeadNode.Networking.Proxy }),
		field("HeadNode.Ssh.KeyName", func(c *c) *string { return &c.HeadNode.SSH.KeyName }),
		field("HeadNode.LocalStorage.RootVolume", func(c *c) *config.RootVolume { return &c.HeadNode.LocalStorage.RootVolume }),
		field("HeadNode.Iam.InstanceProfile", func(c *c) *string { return &c.HeadNode.IAM.InstanceProfile }),
		field("Iam.ResourcePrefix", func(c *c) *string { return &c.IAM.ResourcePrefix }),
		field("Imds", func(c *c) *config.ClusterIMDS { return &c.IMDS }),
		field("Tags", func(c *c) *[]config.Tag { return &c.Tags }),
		field("DevSettings.Cookbook.ChefCookbook", func(c *c) *string { return &c.DevSettings.Cookbook.ChefCookbook }),
	}
}

// erases returns the path of the change by which this cluster would lose the data of a deployed mount, or "".
func (c *cluster) erases(deployed *mount) string {
	name := deployed.config.Name
	listed := slices.ContainsFunc(c.mounts, func(m *mount) bool { return m.config.Name == name })
	if deployed.config.DeletionPolicy() != config.Delete || !slices.ContainsFunc(deployed.managed, c.replaces) {
		return ""
	}
	switch {
	case name != internalStorageName && listed:
		return "SharedStorage[" + name + "]"
	case name != internalStorageName:
		return ""
	case listed:
		return "HeadNode.SharedStorageEfsSettings"
	default:
		return "HeadNode.SharedStorageType"
	}
}

// replaces reports whether a deployed volume or file system is gone, or differs in a way that takes a new one.
func (c *cluster) replaces(deployed *cfn.Resource) bool {
	resource := c.root.Resource(deployed.ID)
	return resource == nil || !bytes.Equal(fixedProperties(deployed), fixedProperties(resource))
}

// fixedProperties are those that AWS sets once, at creation.
func fixedProperties(storage *cfn.Resource) []byte {
	var values []any
	for _, name := range []string{"Encrypted", "KmsKeyId", "SnapshotId", "PerformanceMode", "BackupId", "StorageType"} {
		values = append(values, storage.Properties[name])
	}
	lustre, _ := storage.Properties["LustreConfiguration"].(cfn.Map)
	for _, name := range []string{"DeploymentType", "DriveCacheType", "ImportPath", "ExportPath", "ImportedFileChunkSize", "CopyTagsToBackups"} {
		values = append(values, lustre[name])
	}
	return cfn.JSON(values)
}
