package iamcheck

import (
	"cmp"
	"slices"
	"strings"

	"clusterform/internal/cfntemplate/evaluate"
	"clusterform/internal/localcloud"
)

// handler is what CloudFormation calls, as its caller, to create, read, update and delete one type of resource.
type handler struct {
	service string
	// resource is the last part of the ARN, with {} for the physical id. own are the actions on it, and anywhere
	// those that IAM does not scope.
	resource, own, anywhere string
}

// tagging is what a change of the stack's tags needs in most services.
const tagging = "TagResource UntagResource ListTagsForResource"

var handlers = map[string]handler{
	"AWS::AutoScaling::AutoScalingGroup": {
		"autoscaling", "autoScalingGroup:0:autoScalingGroupName/{}",
		"CreateAutoScalingGroup UpdateAutoScalingGroup DeleteAutoScalingGroup PutLifecycleHook DeleteLifecycleHook CreateOrUpdateTags DeleteTags",
		"DescribeAutoScalingGroups DescribeLifecycleHooks DescribeScalingActivities",
	},
	"AWS::CloudFormation::CustomResource":      {"lambda", "function:{}", "InvokeFunction", ""},
	"AWS::CloudFormation::Stack":               {"cloudformation", "stack/{}", "CreateStack UpdateStack DeleteStack DescribeStacks", ""},
	"AWS::CloudFormation::WaitCondition":       {},
	"AWS::CloudFormation::WaitConditionHandle": {},
	"AWS::CloudWatch::Alarm":                   {"cloudwatch", "alarm:{}", "PutMetricAlarm DeleteAlarms " + tagging, "DescribeAlarms"},
	"AWS::CloudWatch::CompositeAlarm":          {"cloudwatch", "alarm:{}", "DeleteAlarms " + tagging, "PutCompositeAlarm DescribeAlarms"},
	"AWS::CloudWatch::Dashboard":               {"cloudwatch", "dashboard/{}", "PutDashboard GetDashboard DeleteDashboards " + tagging, "ListDashboards"},
	"AWS::DynamoDB::Table":                     {"dynamodb", "table/{}", "CreateTable DescribeTable DeleteTable TagResource UntagResource ListTagsOfResource", ""},
	"AWS::EC2::EIP":                            {"ec2", "elastic-ip/{}", "AllocateAddress ReleaseAddress CreateTags", "DescribeAddresses"},
	"AWS::EC2::EIPAssociation":                 {"ec2", "elastic-ip/{}", "AssociateAddress DisassociateAddress", "DescribeAddresses"},
	"AWS::EC2::Instance":                       {"ec2", "instance/{}", "RunInstances TerminateInstances CreateTags DeleteTags", "DescribeInstances"},
	"AWS::EC2::LaunchTemplate": {
		"ec2", "launch-template/{}", "CreateLaunchTemplate CreateLaunchTemplateVersion DeleteLaunchTemplate", "DescribeLaunchTemplates",
	},
	"AWS::EC2::NetworkInterface": {
		"ec2", "network-interface/{}", "CreateNetworkInterface ModifyNetworkInterfaceAttribute DeleteNetworkInterface", "DescribeNetworkInterfaces",
	},
	"AWS::EC2::PlacementGroup": {"ec2", "placement-group/{}", "CreatePlacementGroup DeletePlacementGroup", "DescribePlacementGroups"},
	"AWS::EC2::SecurityGroup": {
		"ec2", "security-group/{}", "CreateSecurityGroup AuthorizeSecurityGroupIngress RevokeSecurityGroupEgress DeleteSecurityGroup",
		"DescribeSecurityGroups",
	},
	"AWS::EC2::SecurityGroupEgress":  {"ec2", "security-group/{}", "AuthorizeSecurityGroupEgress RevokeSecurityGroupEgress", "DescribeSecurityGroupRules"},
	"AWS::EC2::SecurityGroupIngress": {"ec2", "security-group/{}", "AuthorizeSecurityGroupIngress RevokeSecurityGroupIngress", "DescribeSecurityGroupRules"},
	"AWS::EC2::Volume":               {"ec2", "volume/{}", "CreateVolume ModifyVolume CreateSnapshot DeleteVolume", "DescribeVolumes"},
	"AWS::EFS::FileSystem": {
		"elasticfilesystem", "file-system/{}",
		"UpdateFileSystem DeleteFileSystem DescribeFileSystems PutLifecycleConfiguration PutBackupPolicy PutFileSystemPolicy " +
			"DeleteFileSystemPolicy UpdateFileSystemProtection DeleteTags " + tagging,
		"CreateFileSystem",
	},
	"AWS::EFS::MountTarget":                 {"elasticfilesystem", "file-system/{}", "CreateMountTarget DeleteMountTarget DescribeMountTargets", ""},
	"AWS::ElasticLoadBalancingV2::Listener": {"elasticloadbalancing", "listener/net/{}", "CreateListener ModifyListener DeleteListener AddTags RemoveTags", "DescribeListeners"},
	"AWS::ElasticLoadBalancingV2::LoadBalancer": {
		"elasticloadbalancing", "loadbalancer/net/{}", "CreateLoadBalancer ModifyLoadBalancerAttributes DeleteLoadBalancer AddTags RemoveTags",
		"DescribeLoadBalancers",
	},
	"AWS::ElasticLoadBalancingV2::TargetGroup": {
		"elasticloadbalancing", "targetgroup/{}", "CreateTargetGroup ModifyTargetGroup DeleteTargetGroup AddTags RemoveTags", "DescribeTargetGroups",
	},
	"AWS::FSx::DataRepositoryAssociation": {
		"fsx", "association/{}", "CreateDataRepositoryAssociation UpdateDataRepositoryAssociation DeleteDataRepositoryAssociation",
		"DescribeDataRepositoryAssociations",
	},
	"AWS::FSx::FileSystem": {
		"fsx", "file-system/{}", "CreateFileSystem CreateFileSystemFromBackup UpdateFileSystem DeleteFileSystem " + tagging, "DescribeFileSystems",
	},
	"AWS::IAM::InstanceProfile": {
		"iam", "instance-profile{}",
		"CreateInstanceProfile GetInstanceProfile AddRoleToInstanceProfile RemoveRoleFromInstanceProfile DeleteInstanceProfile", "",
	},
	// An inline policy needs only what its role does.
	"AWS::IAM::Policy": {},
	"AWS::IAM::Role": {
		"iam", "role{}", "CreateRole TagRole UntagRole PutRolePolicy GetRolePolicy DeleteRolePolicy DetachRolePolicy DeleteRole",
		// A role that is gone has no path.
		"GetRole ListAttachedRolePolicies ListRolePolicies",
	},
	"AWS::Lambda::Function": {
		"lambda", "function:{}", "CreateFunction GetFunction UpdateFunctionCode UpdateFunctionConfiguration DeleteFunction TagResource UntagResource ListTags", "",
	},
	"AWS::Logs::LogGroup": {
		"logs", "log-group:{}", "CreateLogGroup PutRetentionPolicy DeleteRetentionPolicy DeleteLogGroup " + tagging,
		"DescribeLogGroups DescribeIndexPolicies",
	},
	"AWS::Logs::MetricFilter":  {"logs", "log-group:{}", "PutMetricFilter DescribeMetricFilters DeleteMetricFilter", ""},
	"AWS::Route53::HostedZone": {"route53", "hostedzone/{}", "GetHostedZone ChangeTagsForResource DeleteHostedZone", "CreateHostedZone GetChange"},
}

// OfStack returns what CloudFormation needs for the life of a stack. No role allows a type that is not among the handlers.
func OfStack(stack localcloud.Stack) []Need {
	var needs []Need
	for _, resource := range stack.Resources {
		h, known := handlers[resource.Type]
		if !known {
			needs = append(needs, Need{Action: resource.Type + ", whose actions are not listed in internal/testkit/iamcheck"})
			continue
		}
		arn := scope{stack.Region}.of(resource, h)
		// IAM reads this key only for the actions that create or change a role.
		boundary := map[string]string(nil)
		if resource.Type == "AWS::IAM::Role" {
			boundary = map[string]string{"iam:PermissionsBoundary": evaluate.Text(resource.Properties["PermissionsBoundary"])}
		}
		for action := range strings.FieldsSeq(h.own) {
			needs = append(needs, Need{Action: h.service + ":" + action, Resource: arn, Context: boundary})
		}
		for action := range strings.FieldsSeq(h.anywhere) {
			needs = append(needs, Need{Action: h.service + ":" + action, Resource: "*"})
		}
		needs = append(needs, scope{stack.Region}.ofReferences(resource, arn, stack.Resources)...)
	}
	return needs
}

// of returns a resource's ARN, as far as a policy can tell.
func (s scope) of(resource localcloud.Resource, h handler) string {
	id := resource.PhysicalID
	switch {
	case resource.Type == evaluate.StackType:
		return id
	case resource.Type == "AWS::Logs::MetricFilter":
		id = evaluate.Text(resource.Properties["LogGroupName"])
	case resource.Type == "AWS::CloudFormation::CustomResource":
		id = strings.TrimSuffix(evaluate.Text(resource.Properties["ServiceToken"]), ".Arn")
	case h.service == "iam":
		id = cmp.Or(evaluate.Text(resource.Properties["Path"]), "/") + id
	}
	name := strings.Replace(h.resource, "{}", id, 1)
	switch {
	case h.service == "route53":
		return s.arn(h.service, "", "", name)
	case h.service == "iam", resource.Type == "AWS::CloudWatch::Dashboard":
		return s.global(h.service, name)
	default:
		return s.regional(h.service, name)
	}
}

// ofReferences returns what a resource needs for the policies, roles, keys and buckets that it names.
func (s scope) ofReferences(resource localcloud.Resource, arn string, all map[string]localcloud.Resource) []Need {
	var needs []Need
	pass := func(role, service string) {
		needs = append(needs, Need{Action: "iam:PassRole", Resource: role, Context: map[string]string{"iam:PassedToService": service}})
	}
	if key := evaluate.Text(resource.Properties["KmsKeyId"]); key != "" {
		if !strings.HasPrefix(key, "arn:") {
			key = s.regional("kms", "key/"+key)
		}
		needs = append(needs, Need{Action: "kms:CreateGrant", Resource: key})
	}
	switch resource.Type {
	case "AWS::CloudWatch::CompositeAlarm":
		needs = append(needs, Need{Action: "cloudwatch:TagResource", Resource: s.regional("cloudwatch", "alarm:*")})
	case "AWS::FSx::FileSystem":
		lustre, _ := resource.Properties["LustreConfiguration"].(map[string]any)
		needs = slices.Concat(needs, s.ofLustreLink(lustre["ImportPath"]), s.ofLustreLink(lustre["ExportPath"]))
	case "AWS::FSx::DataRepositoryAssociation":
		needs = append(needs, s.ofLustreLink(resource.Properties["DataRepositoryPath"])...)
	case "AWS::IAM::Role":
		for _, policy := range evaluate.List(resource.Properties["ManagedPolicyArns"]) {
			needs = append(needs, Need{Action: "iam:AttachRolePolicy", Resource: arn, Context: map[string]string{"iam:PolicyARN": evaluate.Text(policy)}})
		}
	case "AWS::Lambda::Function":
		pass(evaluate.Text(resource.Properties["Role"]), "lambda.amazonaws.com")
	case "AWS::IAM::InstanceProfile":
		for _, name := range evaluate.List(resource.Properties["Roles"]) {
			// A template names an existing role without its path.
			role := s.global("iam", "role/"+evaluate.Text(name))
			for _, other := range all {
				if other.Type == "AWS::IAM::Role" && other.PhysicalID == name {
					role = s.of(other, handlers[other.Type])
				}
			}
			pass(role, "ec2.amazonaws.com")
		}
	}
	return needs
}

// ofLustreLink returns what FSx wants of its caller, in either direction.
func (s scope) ofLustreLink(address any) []Need {
	rest, linked := strings.CutPrefix(evaluate.Text(address), "s3://")
	if !linked {
		return nil
	}
	name, _, _ := strings.Cut(rest, "/")
	bucket := s.arn("s3", "", "", name)
	return []Need{{Action: "s3:Get*", Resource: bucket + "/*"}, {Action: "s3:List*", Resource: bucket}, {Action: "s3:PutObject", Resource: bucket + "/*"}}
}
