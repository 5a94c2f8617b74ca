package validate

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"clusterform/internal/check/lookup"
	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/release"
)

// This file holds the validators that no ParallelCluster release has. They give only advice.

func releaseIsChosen(c *check) {
	if c.DefaultRelease && c.Config.Release != release.Newest() {
		c.advise("", "without a Version the cluster is of ParallelCluster %s, and can never change that: set Version to %s, the newest, "+
			"which has the latest security fixes", c.Config.Release, release.Newest())
	}
}

func bootstrapFitsServiceTimeout(c *check) {
	timeouts, limit := c.Config.DevSettings.Timeouts, cmp.Or(c.ServiceTimeout, time.Hour)
	if seconds := int(limit.Seconds()); timeouts.HeadNodeBootstrapTimeout > seconds {
		c.advise(timeouts.Path("HeadNodeBootstrapTimeout"), "the head node may take %d seconds, and the parent stack waits only %d (ServiceTimeout, "+
			"at most 3600): raise that, or move slow set-up into a custom AMI", timeouts.HeadNodeBootstrapTimeout, seconds)
	}
}

// scriptsAreReadable looks only at the roles that the cluster creates. It cannot see into a user's own role or policy.
func scriptsAreReadable(c *check) {
	for _, n := range nodes(c.Config) {
		if n.iam.InstanceRole != "" || n.iam.InstanceProfile != "" || slices.ContainsFunc(n.iam.PolicyARNs(), mayGrantS3) {
			continue
		}
		remedy := n.iam.Path("S3Access")
		if strings.HasPrefix(remedy, "LoginNodes") {
			remedy = n.iam.Path("AdditionalIamPolicies") // a pool has no S3Access
		}
		for _, script := range n.scripts() {
			bucket, key := splitS3(script.value)
			grants := func(access config.S3Access) bool {
				return matchesIAM(access.BucketName+"/"+cmp.Or(access.KeyName, "*"), bucket+"/"+key)
			}
			if key != "" && !strings.HasSuffix(bucket, "-aws-parallelcluster") && !slices.ContainsFunc(n.iam.S3Access, grants) {
				c.advise(script.path, "the nodes' role cannot read this script, unless a bucket policy lets it: allow s3:GetObject in bucket %s with %s",
					bucket, remedy)
			}
		}
	}
}

// mayGrantS3 goes by the name of an AWS managed policy.
func mayGrantS3(arn string) bool {
	_, name, managed := strings.Cut(arn, ":iam::aws:policy/")
	return !managed || slices.ContainsFunc([]string{"S3", "Admin", "PowerUser", "FullAccess", "ReadOnlyAccess", "RoleforSSM"},
		func(word string) bool { return strings.Contains(name, word) })
}

// matchesIAM reports whether a resource pattern with IAM's wildcards covers a text.
func matchesIAM(pattern, text string) bool {
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	matches, _ := regexp.MatchString("^"+expression+"$", text)
	return matches
}

// loginZonesMountEFS is for a zone that only login nodes use, where ParallelCluster neither creates nor checks a mount target.
func loginZonesMountEFS(p *probe) {
	all, served := storages(p.Config, config.EFS), slurmSubnets(p.Config)
	managed := p.Config.HeadNode.SharedStorageType == config.EFS || slices.ContainsFunc(all, (*config.SharedStorage).Managed)
	for _, pool := range p.Config.LoginNodes.Pools {
		for _, id := range itemsOf(pool.Networking.Section, "SubnetIds", pool.Networking.SubnetIDs) {
			subnet, err := p.aws.Subnet(id.value)
			if err != nil || slices.Contains(p.zonesOf(served), subnet.Zone) {
				continue
			}
			if managed {
				p.advise(id.path, "ParallelCluster %s creates no EFS mount target in %s, which only login nodes use, so they cannot mount "+
					"the cluster's EFS: choose a subnet in the zone of the head node or a queue", p.Config.Release, subnet.Zone)
			}
			for _, storage := range all {
				if !storage.Managed() && p.lacksMountTarget(storage.ExistingID(), subnet.Zone) {
					p.advise(id.path, "%s has no mount target in %s: add one with aws efs create-mount-target", storage.ExistingID(), subnet.Zone)
				}
			}
		}
	}
}

func (p *probe) lacksMountTarget(fileSystem, zone string) bool {
	targets, err := p.aws.MountTargets(fileSystem)
	return err == nil && !slices.ContainsFunc(targets, func(target lookup.MountTarget) bool { return target.Zone == zone })
}

var placeholder = regexp.MustCompile(`\{\{ *[A-Za-z_]\w* *\}\}`)

// placeholders quotes none, since it may be in a custom action's Args.
func placeholders(c *check) {
	var visit func(node *document.Node, path string)
	visit = func(node *document.Node, path string) {
		if placeholder.MatchString(node.Text) {
			c.advise(path[1:], "nothing fills a {{Name}} in: write ${Name}, and give its value in ConfigVariables or with Fn::Sub")
		}
		for i, item := range node.Items {
			visit(item, path+"["+strconv.Itoa(i)+"]")
		}
		for _, entry := range node.Fields {
			visit(entry.Value, path+"."+entry.Key)
		}
	}
	visit(c.Config.Source(), "")
}
