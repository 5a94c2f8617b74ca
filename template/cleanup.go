package template

import (
	"clusterform/internal/config"
	"clusterform/template/cfn"
)

// addCleanup declares the custom resources that, on deletion, remove what the stack did not create: the files, the
// compute nodes and their DNS records. It returns those that must outlast the head node.
func (c *cluster) addCleanup(queues *cfn.Resource) []*cfn.Resource {
	function := c.addFunction("CleanupResources",
		allow("EraseArtifacts", "s3", "DeleteObject DeleteObjectVersion ListBucket ListBucketVersions", c.artifactARNs()...),
		allow("FindNodes", "ec2", "DescribeInstances", "*"),
		c.terminateGrant())
	c.addCustomResource("CleanupResourcesS3BucketCustomResource", function, cfn.Map{
		"Action": "DELETE_S3_ARTIFACTS", "ResourcesS3Bucket": c.Bucket, "ArtifactS3RootDirectory": c.Directory,
	}).OnRemoval(config.Delete)
	// A security group or a placement group cannot be deleted while nodes are in it.
	fleet := c.addCustomResource(cfn.LogicalID("ComputeFleet", "TerminateComputeFleetCustomResource"), function, cfn.Map{
		"Action": "TERMINATE_EC2_INSTANCES", "StackName": c.Name,
	}).DependsOn(c.groups.compute, queues)
	if c.Config.Scheduling.SlurmSettings.DNS.DisableManagedDNS {
		return []*cfn.Resource{fleet}
	}
	function = c.addFunction("CleanupRoute53",
		allow("EraseRecords", "route53", "ChangeResourceRecordSets ListResourceRecordSets", c.zoneARN()))
	return []*cfn.Resource{fleet, c.addCustomResource("CleanupRoute53CustomResource", function, cfn.Map{
		"Action": "DELETE_DNS_RECORDS", "ClusterHostedZone": c.zone, "ClusterDNSDomain": c.domain,
	})}
}

func (c *cluster) addCustomResource(id string, function *cfn.Resource, properties cfn.Map) *cfn.Resource {
	properties["ServiceToken"] = function.Attr("Arn")
	return c.root.Add(id, "AWS::CloudFormation::CustomResource", properties)
}

// addFunction declares a cleanup function with its log group and role. A deployed function keeps its code, whichever
// tool published it: only what the config says about it follows an update.
func (c *cluster) addFunction(name string, grants ...cfn.Map) *cfn.Resource {
	id := name + "Function"
	functionName := cfn.Concat("pcluster-"+name+"-", cfn.Field(cfn.Ref(cfn.StackID), "/", 2))
	c.addLogs(id+"LogGroup", cfn.Concat("/aws/lambda/", functionName))
	properties := c.deployed.properties(id)
	if properties == nil {
		properties = c.programProperties(functionName)
	}
	properties["Role"], properties["VpcConfig"] = c.functionRole(name, grants), nil
	if vpc := c.Config.DeploymentSettings.LambdaFunctionsVPCConfig; vpc != nil {
		properties["VpcConfig"] = cfn.Map{"SecurityGroupIds": vpc.SecurityGroupIDs, "SubnetIds": vpc.SubnetIDs}
	}
	return c.root.Add(id, "AWS::Lambda::Function", properties)
}

// programProperties choose the cleanup code by Handler, since an environment variable would need KMS to start.
func (c *cluster) programProperties(functionName any) cfn.Map {
	architecture := "x86_64"
	if c.Program.Architecture == "arm64" {
		architecture = "arm64"
	}
	return cfn.Map{
		"FunctionName":  functionName,
		"Code":          cfn.Map{"S3Bucket": c.Bucket, "S3Key": c.Program.Key},
		"Runtime":       "provided.al2023",
		"Architectures": []string{architecture},
		"Handler":       "cleanup",
		"MemorySize":    128,
		"Timeout":       900,
	}
}

// functionRole returns the ARN of the user's role, or declares one.
func (c *cluster) functionRole(name string, grants []cfn.Map) any {
	if arn := c.Config.IAM.Roles.LambdaFunctionsRole; arn != "" {
		return arn
	}
	logGroups := cfn.ARN("logs", "log-group:/aws/lambda/pcluster-"+name+"-*")
	grants = append(grants, allow("WriteLogs", "logs", "CreateLogStream PutLogEvents", logGroups))
	properties := c.roleProperties(name+"Role", c.iamPath(), "lambda.amazonaws.com")
	properties["Policies"] = []cfn.Map{{"PolicyName": c.policyName("LambdaPolicy"), "PolicyDocument": cfn.PolicyDocument(grants...)}}
	if c.Config.DeploymentSettings.LambdaFunctionsVPCConfig != nil {
		properties["ManagedPolicyArns"] = []any{cfn.GlobalARN("iam", "aws", "policy/service-role/AWSLambdaVPCAccessExecutionRole")}
	}
	id := name + "FunctionExecutionRole"
	if properties["RoleName"] != nil {
		id = name + "Role"
	}
	return c.root.Add(id, roleType, properties).Attr("Arn")
}
