package template

import (
	"cmp"
	"strings"

	"clusterform/internal/config"
	"clusterform/internal/facts"
	"clusterform/template/cfn"
)

const (
	roleType    = "AWS::IAM::Role"
	policyType  = "AWS::IAM::Policy"
	profileType = "AWS::IAM::InstanceProfile"
)

// identity is how the head node, a queue or a pool appears to IAM.
type identity struct {
	profileName, roleName any
	// role and profile are nil unless the cluster creates them.
	role, profile *cfn.Resource
}

// addIdentity declares whichever of a role and an instance profile the user does not bring. Only a role that the
// cluster creates is given the grants, and the use of the EFS file systems.
func (c *cluster) addIdentity(t *cfn.Template, name string, iam config.NodeIAM, grants []cfn.Map, efsARNs []any) identity {
	if iam.InstanceProfile != "" {
		return identity{profileName: nameIn(iam.InstanceProfile), roleName: c.Facts.InstanceProfiles[iam.InstanceProfile].RoleName}
	}
	suffix := idSuffix(name)
	node := identity{roleName: nameIn(iam.InstanceRole)}
	if iam.InstanceRole == "" {
		node.role = c.addNodeRole(t, "Role"+suffix, iam)
		node.roleName = node.role.Ref()
		c.addPolicy(t, "ParallelClusterPolicies"+suffix, "parallelcluster", node.role, append(grants, efsGrants(efsARNs)...))
		c.addPolicy(t, "S3AccessPolicies"+suffix, "S3Access", node.role, s3AccessGrants(iam.S3Access))
		attach(t, "CustomCookbookPolicies"+suffix, "CustomCookbookS3Url", node.role, c.cookbookGrants())
	}
	id := "InstanceProfile" + suffix
	node.profile = t.Add(id, profileType, cfn.Map{
		"InstanceProfileName": cfn.Optional(c.prefixedName(id, profileType)), "Path": c.nodePath(), "Roles": []any{node.roleName},
	})
	node.profileName = node.profile.Ref()
	return node
}

func (c *cluster) addNodeRole(t *cfn.Template, id string, iam config.NodeIAM) *cfn.Resource {
	policies := iam.PolicyARNs()
	if c.Config.Monitoring.Logs.CloudWatch.Enabled {
		// The partition is spelled out, so that the ARN is seen to be a repeat if the user attaches it too.
		policies = append(policies, "arn:"+facts.Partition(c.Region)+":iam::aws:policy/CloudWatchAgentServerPolicy")
	}
	properties := c.roleProperties(id, c.nodePath(), cfn.Concat("ec2.", cfn.Ref(cfn.URLSuffix)))
	properties["ManagedPolicyArns"] = distinct(policies)
	return t.Add(id, roleType, properties)
}

// roleProperties are those that all the cluster's roles have.
func (c *cluster) roleProperties(name, path string, service any) cfn.Map {
	trust := cfn.Map{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": cfn.Map{"Service": service}}
	return cfn.Map{
		"RoleName":                 cfn.Optional(c.prefixedName(name, roleType)),
		"Path":                     path,
		"AssumeRolePolicyDocument": cfn.PolicyDocument(trust),
		"PermissionsBoundary":      cfn.Optional(c.Config.IAM.PermissionsBoundary),
	}
}

// addPolicy is attach under a name that follows Iam.ResourcePrefix.
func (c *cluster) addPolicy(t *cfn.Template, id, name string, role *cfn.Resource, grants []cfn.Map) {
	attach(t, id, c.policyName(name), role, grants)
}

// attach declares an inline policy, unless there is no role of the cluster's own or nothing to grant.
func attach(t *cfn.Template, id, name string, role *cfn.Resource, grants []cfn.Map) {
	if role != nil && len(grants) > 0 {
		t.Add(id, policyType, cfn.Map{"PolicyName": name, "PolicyDocument": cfn.PolicyDocument(grants...), "Roles": []any{role.Ref()}})
	}
}

func (c *cluster) policyName(name string) string {
	return cmp.Or(c.prefixedName(name, policyType), name)
}

// resourcePrefix splits Iam.ResourcePrefix into an IAM path and the start of names. Either may be empty.
func (c *cluster) resourcePrefix() (path, name string) {
	prefix := c.Config.IAM.ResourcePrefix
	end := strings.LastIndex(prefix, "/") + 1
	return prefix[:end], prefix[end:]
}

// iamPath is the path of the cleanup functions' roles.
func (c *cluster) iamPath() string {
	path, _ := c.resourcePrefix()
	return cmp.Or(path, "/parallelcluster/")
}

// nodePath is the path of the nodes' roles and profiles, which the head node may pass.
func (c *cluster) nodePath() string { return c.iamPath() + c.Name + "/" }

// prefixedName returns a name that is unique in the account, or "" where CloudFormation is left to choose one.
func (c *cluster) prefixedName(name, resourceType string) string {
	_, prefix := c.resourcePrefix()
	if prefix == "" {
		return ""
	}
	return prefix + name + "-" + strings.ToUpper(digest(name+c.Name+resourceType+c.Region, 12))
}
