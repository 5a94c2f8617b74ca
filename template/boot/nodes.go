// Package boot writes what a node runs when it starts and when its cluster is updated: user data and cfn-init metadata.
//
// The scripts hand over to the programs in ParallelCluster's AMI, so the paths, arguments, environment and order of
// those calls are fixed by the release. A field of type any is a string or an intrinsic function.
package boot

import (
	"strconv"

	"clusterform/internal/config"
	"clusterform/internal/facts"
	"clusterform/internal/release"
	"clusterform/template/cfn"
)

// HeadLaunchTemplate is the logical id of the resource whose metadata the head node reads.
const HeadLaunchTemplate = "HeadNodeLaunchTemplate"

// The files in the release's boot directory.
const (
	dnaFile   = "dna.json"
	extraFile = "extra.json"
	// setupFile is the script that the watchdog of a compute or login node runs.
	setupFile = "bootstrap.sh"
)

// Cluster is what all nodes have in common.
type Cluster struct {
	Config       *config.Cluster
	Name, Region string
}

// HeadNode boots through cfn-init and reports to a wait condition.
type HeadNode struct {
	Cluster
	// OfflineSiblings leaves one thread of each core running.
	OfflineSiblings bool
	// DNA and LaunchTemplates are the contents of dna.json and launch-templates-config.json.
	DNA, LaunchTemplates cfn.Map
	WaitHandle           any
}

// UserData holds nothing that an update may change, since new user data would replace the head node.
func (n HeadNode) UserData() (any, error) {
	return userData{
		Cluster:         n.Cluster,
		proxy:           n.Config.HeadNode.Networking.Proxy,
		offlineSiblings: n.OfflineSiblings,
		main:            bash(n.settings(), n.cfnInitSettings(HeadLaunchTemplate), n.source("log", "ami", "head")),
	}.render()
}

// ComputeNode carries its dna.json in its user data, and powers off if it cannot boot.
type ComputeNode struct {
	Cluster
	Proxy config.Proxy
	// OfflineSiblings leaves one thread of each core running.
	OfflineSiblings bool
	DNA             cfn.Map
}

// UserData fails if the result is over EC2's limit.
func (n ComputeNode) UserData() (any, error) {
	setup := bash(
		n.settings(),
		set("CLUSTER", n.Name),
		set("OS", n.Config.Image.OS),
		set("STARTUP_METRIC", strconv.FormatBool(n.Config.DevSettings.ComputeStartupTimeMetricEnabled)),
		n.recipeRunner(""),
		n.attributeMerger(),
		n.source("compute"),
	)
	return userData{
		Cluster:         n.Cluster,
		proxy:           n.Proxy,
		offlineSiblings: n.OfflineSiblings,
		files:           text{n.attributeEntries(n.DNA), textFile(n.bootPath(setupFile), "0744", setup)},
		main:            bash(n.watchdog()),
	}.render()
}

// LoginNode gets its dna.json as its release.LoginBoot says, and reports to its Auto Scaling group.
type LoginNode struct {
	Cluster
	Proxy config.Proxy
	DNA   cfn.Map
	// LaunchTemplateID is the logical id of the resource that has the node's Metadata.
	LaunchTemplateID                       string
	RoleName, AutoScalingGroup, LaunchHook any
}

// UserData fails if the result is over EC2's limit.
func (n LoginNode) UserData() (any, error) {
	var files, attributes text
	if n.Config.Release.LoginBoot == release.LoginCfnInit {
		attributes = text{n.cfnInitSettings(n.LaunchTemplateID), set("ROLE", n.RoleName)}
	} else {
		files, attributes = n.attributeEntries(n.DNA), n.attributeMerger()
	}
	setup := bash(
		n.settings(),
		attributes,
		n.recipeRunner("/opt/parallelcluster/shared_login_nodes/cluster-config.yaml"),
		n.source("login"),
	)
	return userData{
		Cluster: n.Cluster,
		proxy:   n.Proxy,
		files:   text{files, textFile(n.bootPath(setupFile), "0744", setup)},
		main: bash(n.watchdog(),
			set("REGION", n.Region), set("GROUP", n.AutoScalingGroup), set("HOOK", n.LaunchHook), n.source("in_service")),
	}.render()
}

func (c Cluster) bootPath(file string) string { return c.Config.Release.BootDirectory + "/" + file }

// attributeEntries are entries of write_files. On an update the head node reads dna.json's from the launch template, as
// plain text, and finds it by its path.
func (c Cluster) attributeEntries(dna cfn.Map) text {
	return text{
		textFile(c.bootPath(dnaFile), "0644", text{cfn.JSONText(dna), "\n"}),
		quotedFile(c.bootPath(extraFile), "0644", c.extraAttributes()+"\n"),
	}
}

func (c Cluster) attributeMerger() text {
	return text{"merge_attributes() {\n", c.source("attributes"), "}\n"}
}

// settings are those that ami.sh reads.
func (c Cluster) settings() text {
	return text{
		set("REGION", c.Region),
		set("RELEASE", c.Config.Release.Version),
		set("CHEF", c.Config.Release.Chef),
		set("COOKBOOK", c.Config.DevSettings.Cookbook.ChefCookbook),
	}
}

func (c Cluster) cfnInitSettings(launchTemplate string) text {
	return text{set("STACK", cfn.Ref(cfn.StackName)), set("TEMPLATE", launchTemplate), set("ENDPOINT", c.endpoint())}
}

func (c Cluster) endpoint() string {
	return "https://cloudformation." + c.Region + "." + facts.URLSuffix(c.Region)
}

// watchdog runs setupFile, and powers the node off if that fails or takes too long.
func (c Cluster) watchdog() text {
	return text{
		set("TIMEOUT", strconv.Itoa(c.Config.DevSettings.Timeouts.ComputeNodeBootstrapTimeout)),
		set("SCRIPT", c.bootPath(setupFile)),
		c.source("log", "power_off", "watchdog"),
	}
}

// recipeRunner defines the functions with which compute and login nodes run Chef themselves.
// Custom actions are read from actionConfig, or from the AMI's usual place for "".
func (c Cluster) recipeRunner(actionConfig string) text {
	return text{set("ACTION_CONFIG", actionConfig), "BOOT_CHEF_CLIENT=(" + chefClient + ")\n", c.source("log", "power_off", "ami", "recipes")}
}
