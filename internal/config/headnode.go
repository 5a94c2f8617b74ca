package config

import "strings"

// HeadNode is the instance that runs the scheduler.
type HeadNode struct {
	Section
	InstanceType                      string              `required:"true" replaces:"true"`
	DisableSimultaneousMultithreading bool                `default:"false"`
	Networking                        HeadNodeNetworking  `required:"true"`
	SSH                               HeadNodeSSH         `key:"Ssh" implied:"true" update:"supported"`
	LocalStorage                      HeadNodeStorage     `implied:"true" update:"supported"`
	SharedStorageType                 string              `default:"Ebs" oneof:"Ebs Efs"`
	SharedStorageEFSSettings          InternalEFSSettings `key:"SharedStorageEfsSettings"`
	DCV                               DCV                 `key:"Dcv"`
	CustomActions                     CustomActions       `update:"ignored *=unsupported OnNodeUpdated=supported"`
	IAM                               NodeIAM             `key:"Iam" implied:"true" update:"supported InstanceProfile=unsupported"`
	IMDS                              HeadNodeIMDS        `key:"Imds" implied:"true"`
	Image                             NodeImage
}

// HeadNodeNetworking places the head node in a subnet.
type HeadNodeNetworking struct {
	Section
	Firewall  `update:"supported"`
	SubnetID  string `key:"SubnetId" required:"true" format:"subnet" replaces:"true"`
	ElasticIP string `key:"ElasticIp" flag:"true"`
	Proxy     Proxy
}

// NewElasticIP reports whether the cluster allocates an address of its own.
func (n HeadNodeNetworking) NewElasticIP() bool { return strings.EqualFold(n.ElasticIP, "true") }

// ExistingElasticIP returns the address that the user brings, or "".
func (n HeadNodeNetworking) ExistingElasticIP() string {
	if n.NewElasticIP() || strings.EqualFold(n.ElasticIP, "false") {
		return ""
	}
	return n.ElasticIP
}

// HeadNodeSSH says who can log in to the head node.
type HeadNodeSSH struct {
	Section
	KeyName    string `update:"unsupported" replaces:"true"`
	AllowedIPs string `key:"AllowedIps" default:"0.0.0.0/0" format:"cidr-or-prefix-list"`
}

// HeadNodeStorage is the head node's own disks.
type HeadNodeStorage struct {
	Section
	RootVolume      RootVolume      `implied:"true" update:"supported *=unsupported" replaces:"true"`
	EphemeralVolume EphemeralVolume `update:"unsupported"`
}

// InternalEFSSettings applies to the file system that SharedStorageType: Efs creates.
type InternalEFSSettings struct {
	Section
	Encrypted bool `default:"false"`
}

// HeadNodeIMDS limits the head node's metadata service to its administrators.
type HeadNodeIMDS struct {
	Section
	Secured bool `default:"true"`
}
