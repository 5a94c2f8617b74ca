package boot

import (
	"cmp"

	"clusterform/internal/release"
	"clusterform/template/cfn"
)

const (
	// chefClient takes the run list as its last argument.
	chefClient = "cinc-client --local-mode --config /etc/chef/client.rb --log_level info --logfile /var/log/chef-client.log" +
		" --force-formatter --no-color --chef-zero-port 8889 --json-attributes /etc/chef/dna.json --override-runlist"
	recipe = chefClient + " aws-parallelcluster-entrypoints::"
	action = "/opt/parallelcluster/scripts/fetch_and_run -"

	// cfn-hup starts an update without the environment that user data sets up.
	loadEnvironment = unfollowed + ". /etc/parallelcluster/pcluster_cookbook_environment.sh\n"
	applyUpdate     = recipe + "update && " + action + "postupdate"
)

// Metadata is that of the launch template. User data applies deployFiles and default, and cfn-hup applies update.
func (n HeadNode) Metadata() cfn.Map {
	files := n.attributeFiles(n.DNA)
	files[n.bootPath("wait_condition_handle.txt")] = initFile("000600", n.WaitHandle)
	files["/opt/parallelcluster/shared/launch-templates-config.json"] = initFile("000644", n.LaunchTemplates)
	return cfn.Map{"AWS::CloudFormation::Init": cfn.Map{
		"configSets": cfn.Map{
			"deployFiles": []string{"attributes"},
			"default":     []string{"install"},
			"update":      []string{"attributes", "reconfigure"},
		},
		"attributes": n.attributesSection(files),
		// cfn-init runs a section's commands in the order of their names, up to the first that fails.
		"install": cfn.Map{"commands": cfn.Map{
			"1-init":             inChefDirectory(recipe + "init"),
			"2-OnNodeStart":      cfn.Map{"command": action + "preinstall"},
			"3-config":           inChefDirectory(recipe + "config"),
			"4-OnNodeConfigured": cfn.Map{"command": action + "postinstall"},
			"5-finalize":         inChefDirectory(recipe + "finalize"),
		}},
		// The command always succeeds, or cfn-hup would repeat it every minute once the handle has expired.
		"reconfigure": reconfigureSection(
			applyUpdate+" && ", n.signal("0", "The head node has applied the update"), " && exit\n",
			n.signal("1", "Update failed on the head node: see /var/log/chef-client.log"), "\nexit 0",
		),
	}}
}

func (n HeadNode) signal(exitCode, reason string) text {
	return text{`"$CFN_BOOTSTRAP_VIRTUALENV_PATH/cfn-signal" --exit-code=` + exitCode + " --reason=", quote(reason),
		" --region ", quote(n.Region), " --url ", quote(n.endpoint()), " ", quote(n.WaitHandle)}
}

// Metadata is that of the launch template. User data applies deployFiles, and cfn-hup applies update.
// It is nil in a release whose login nodes run neither.
func (n LoginNode) Metadata() cfn.Map {
	if n.Config.Release.LoginBoot != release.LoginCfnInit {
		return nil
	}
	return cfn.Map{"AWS::CloudFormation::Init": cfn.Map{
		"configSets": cfn.Map{
			"deployFiles": []string{"attributes"},
			"update":      []string{"attributes", "reconfigure"},
		},
		"attributes":  n.attributesSection(n.attributeFiles(n.DNA)),
		"reconfigure": reconfigureSection(applyUpdate),
	}}
}

// attributeFiles are given as text: cfn-init would get the numbers and flags of an object as strings.
func (c Cluster) attributeFiles(dna cfn.Map) cfn.Map {
	return cfn.Map{
		c.bootPath(dnaFile):   initFile("000644", cfn.JSONText(dna)),
		c.bootPath(extraFile): initFile("000644", c.extraAttributes()),
	}
}

func (c Cluster) extraAttributes() string {
	return cfn.EscapeJSON(cmp.Or(c.Config.DevSettings.Cookbook.ExtraChefAttributes, "{}"))
}

func (c Cluster) attributesSection(files cfn.Map) cfn.Map {
	return cfn.Map{"files": files, "commands": cfn.Map{"merge": cfn.Map{"command": text{"set -e\n", c.source("attributes")}.value()}}}
}

func reconfigureSection(command ...any) cfn.Map {
	return cfn.Map{"commands": cfn.Map{"update": inChefDirectory(text{loadEnvironment, text(command)}.value())}}
}

func inChefDirectory(command any) cfn.Map { return cfn.Map{"command": command, "cwd": "/etc/chef"} }

func initFile(mode string, content any) cfn.Map {
	return cfn.Map{"content": content, "mode": mode, "owner": "root", "group": "root"}
}
