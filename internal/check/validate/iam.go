package validate

import (
	"strings"

	"clusterform/internal/facts"
)

func resourcePrefix(c *check) {
	const marks, longestName, longestPath = "_.,+@=-", 30, 512
	prefix, at := c.Config.IAM.ResourcePrefix, c.Config.IAM.Path("ResourcePrefix")
	if prefix == "" {
		return
	}
	// Like ParallelCluster, this looks at the spelling of a path's first part only.
	word := prefix
	if parts := strings.SplitN(prefix, "/", 3); len(parts) == 3 && parts[0] == "" {
		word = parts[1]
	}
	if !spelledWith(word, letters+digits+marks) {
		c.fail(at, "%q is not a valid IAM prefix: write name, /path/ or /path/name, in letters, digits and %s", prefix, marks)
	}
	pathLength := strings.LastIndexByte(prefix, '/') + 1
	if nameLength := len(prefix) - pathLength; nameLength > longestName {
		c.fail(at, "the name has %d characters: shorten it to %d", nameLength, longestName)
	}
	if pathLength > longestPath {
		c.fail(at, "the path has %d characters: shorten it to %d", pathLength, longestPath)
	}
}

func rolesExist(p *probe) {
	roles := p.Config.IAM.Roles
	arns := fieldOf(roles.Section, "LambdaFunctionsRole", roles.LambdaFunctionsRole)
	for _, n := range nodes(p.Config) {
		arns = append(arns, fieldOf(n.iam.Section, "InstanceRole", n.iam.InstanceRole)...)
	}
	for _, arn := range arns {
		p.found(arn.path, p.aws.Role(arn.value))
	}
}

func profilesExist(p *probe) {
	for _, n := range nodes(p.Config) {
		if n.iam.InstanceProfile != "" {
			_, err := p.aws.InstanceProfile(n.iam.InstanceProfile)
			p.found(n.iam.Path("InstanceProfile"), err)
		}
	}
}

func boundaryExists(p *probe) {
	if iam := p.Config.IAM; iam.PermissionsBoundary != "" {
		p.found(iam.Path("PermissionsBoundary"), p.aws.Policy(iam.PermissionsBoundary))
	}
}

func policiesExist(p *probe) {
	everyNodeHas := "arn:" + facts.Partition(p.Region) + ":iam::aws:policy/CloudWatchAgentServerPolicy"
	for _, n := range nodes(p.Config) {
		for _, policy := range n.iam.AdditionalIAMPolicies {
			if policy.Policy != everyNodeHas {
				p.found(policy.Path("Policy"), p.aws.Policy(policy.Policy))
			}
		}
	}
}
