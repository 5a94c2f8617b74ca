package config

// The sections in this file are shared by the head node, the queues and the login node pools.

// Firewall is the SecurityGroups and AdditionalSecurityGroups of a node.
// SecurityGroups replaces the cluster's own group.
type Firewall struct {
	AdditionalSecurityGroups []string `format:"security-group"`
	SecurityGroups           []string `format:"security-group"`
}

// Proxy is the HTTP proxy of a node.
type Proxy struct {
	Section
	HTTPProxyAddress string `key:"HttpProxyAddress"`
}

// DCV is the remote desktop of a node.
type DCV struct {
	Section
	Enabled    bool   `required:"true"`
	Port       int    `default:"8443"`
	AllowedIPs string `key:"AllowedIps" default:"0.0.0.0/0" format:"cidr-or-prefix-list" update:"supported"`
}

// RootVolume is the boot disk of a node. Without a Size it has that of the AMI.
type RootVolume struct {
	Section
	Size                *int
	Encrypted           bool   `default:"true"`
	VolumeType          string `default:"gp3"`
	IOPS                *int   `key:"Iops"`
	Throughput          *int
	DeleteOnTermination bool `default:"true"`
}

// EphemeralVolume is where a node mounts its instance store.
type EphemeralVolume struct {
	Section
	MountDir string `default:"/scratch" format:"path"`
}

// CustomActions is the user's scripts for each event in the life of a node.
type CustomActions struct {
	Section
	OnNodeStart      Action
	OnNodeConfigured Action
	OnNodeUpdated    Action
}

// Action is one script, or a sequence of them.
type Action struct {
	Section
	Script   string
	Args     []string `hidden:"true"`
	Sequence []Script
}

// Script is a script's URL and its arguments.
type Script struct {
	Section
	Script string   `required:"true"`
	Args   []string `hidden:"true"`
}

// Scripts returns what the action runs, in order, whichever way it was written.
func (a Action) Scripts() []Script {
	if a.Given("Script") {
		return []Script{{Section: a.Section, Script: a.Script, Args: a.Args}}
	}
	return a.Sequence
}
