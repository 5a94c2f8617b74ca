// Package boot writes what a node runs when it starts and when its cluster is updated: user data and cfn-init metadata.
//
// The scripts hand over to the programs in ParallelCluster's AMI, so the paths, arguments, environment and order of
// those calls are fixed by the release. A field of type any is a string or an intrinsic function.
package boot

import (
	"strconv"

	"clusterform/internal/config"
	"clusterform/internal/facts"
	"clusterform/template/cfn"
)

// HeadLaunchTemplate is the logical id of the resource whose metadata the head node reads.
const HeadLaunchTemplate = "HeadNodeLaunchTemplate"

const (
	chefVersion = "18.4.12"
	// setupPath is where compute and login nodes keep the script that their watchdog runs.
	setupPath = "/tmp/bootstrap.sh"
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
		proxy:           n.Config.HeadNode.Networking.Proxy,
		offlineSiblings: n.OfflineSiblings,
		main:            bash(n.settings(), n.cfnInitSettings(HeadLaunchTemplate), source("log", "ami", "head")),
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
		recipeRunner(""),
		"merge_attributes() {\n", source("attributes"), "}\n",
		source("compute"),
	)
	return userData{
		proxy:           n.Proxy,
		offlineSiblings: n.OfflineSiblings,
		files: text{
			// On an update the head node reads this entry from the launch template, as plain text.
			textFile(dnaPath, "0644", text{cfn.JSONText(n.DNA), "\n"}),
			quotedFile(extraPath, "0644", n.extraAttributes()+"\n"),
			textFile(setupPath, "0744", setup),
		},
		main: bash(n.watchdog()),
	}.render()
}

// LoginNode gets its dna.json through cfn-init, and reports to its Auto Scaling group.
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
	setup := bash(
		n.settings(),
		n.cfnInitSettings(n.LaunchTemplateID),
		set("ROLE", n.RoleName),
		recipeRunner("/opt/parallelcluster/shared_login_nodes/cluster-config.yaml"),
		source("login"),
	)
	return userData{
		proxy: n.Proxy,
		files: text{textFile(setupPath, "0744", setup)},
		main: bash(n.watchdog(),
			set("REGION", n.Region), set("GROUP", n.AutoScalingGroup), set("HOOK", n.LaunchHook), source("in_service")),
	}.render()
}

// settings are those that ami.sh reads.
func (c Cluster) settings() text {
	return text{
		set("REGION", c.Region),
		set("RELEASE", config.Version),
		set("CHEF", chefVersion),
		set("COOKBOOK", c.Config.DevSettings.Cookbook.ChefCookbook),
	}
}

func (c Cluster) cfnInitSettings(launchTemplate string) text {
	return text{set("STACK", cfn.Ref(cfn.StackName)), set("TEMPLATE", launchTemplate), set("ENDPOINT", c.endpoint())}
}

func (c Cluster) endpoint() string {
	return "https://cloudformation." + c.Region + "." + facts.URLSuffix(c.Region)
}

// watchdog runs the script at setupPath, and powers the node off if that fails or takes too long.
func (c Cluster) watchdog() text {
	return text{
		set("TIMEOUT", strconv.Itoa(c.Config.DevSettings.Timeouts.ComputeNodeBootstrapTimeout)),
		set("SCRIPT", setupPath),
		source("log", "power_off", "watchdog"),
	}
}

// recipeRunner defines the functions with which compute and login nodes run Chef themselves.
// Custom actions are read from actionConfig, or from the AMI's usual place for "".
func recipeRunner(actionConfig string) text {
	return text{set("ACTION_CONFIG", actionConfig), "BOOT_CHEF_CLIENT=(" + chefClient + ")\n", source("log", "power_off", "ami", "recipes")}
}
