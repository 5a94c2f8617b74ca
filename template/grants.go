package template

import (
	"strings"

	"clusterform/internal/config"
	"clusterform/template/cfn"
)

// allow is an IAM statement. The actions are one service's, separated by spaces.
func allow(sid, service, actions string, resources ...any) cfn.Map {
	names := strings.Fields(actions)
	for i, name := range names {
		names[i] = service + ":" + name
	}
	return cfn.Allow(sid, names, resources...)
}

// where limits a statement to requests whose context has these values.
func where(statement, equal cfn.Map) cfn.Map {
	statement["Condition"] = cfn.Map{"StringEquals": equal}
	return statement
}

func s3ARN(resource ...any) any { return cfn.GlobalARN("s3", "", resource...) }

func releaseFilesGrant() cfn.Map {
	return allow("ReadReleaseFiles", "s3", "GetObject", s3ARN(cfn.Ref(cfn.Region), "-aws-parallelcluster/*"))
}

func dcvLicenseGrant() cfn.Map {
	return allow("ReadDcvLicense", "s3", "GetObject", s3ARN("dcv-license.", cfn.Ref(cfn.Region), "/*"))
}

func (c *cluster) terminateGrant() cfn.Map {
	return where(allow("TerminateNodes", "ec2", "TerminateInstances", "*"), cfn.Map{"ec2:ResourceTag/" + clusterNameTag: c.Name})
}

// artifactARNs are those of the bucket and of the cluster's files in it.
func (c *cluster) artifactARNs() []any {
	return []any{s3ARN(c.Bucket), s3ARN(c.Bucket + "/" + c.key("*"))}
}

// workerGrants are what compute and login nodes both need.
func (c *cluster) workerGrants() []cfn.Map {
	return []cfn.Map{
		allow("ReadUserData", "ec2", "DescribeInstanceAttribute", "*"),
		allow("ReportStatus", "dynamodb", "GetItem PutItem UpdateItem", tableARN(c.statusTableName())),
		releaseFilesGrant(),
	}
}

func (c *cluster) computeGrants() []cfn.Map {
	return append(c.workerGrants(), allow("ReadStack", "cloudformation", "DescribeStackResource", cfn.Ref(cfn.StackID)))
}

func (c *cluster) loginGrants(autoScalingGroup string) []cfn.Map {
	return append(c.workerGrants(),
		allow("ReadStacks", "cloudformation", "DescribeStackResource DescribeStacks",
			cfn.ARN("cloudformation", "stack/"+c.Name+"/*"), cfn.Ref(cfn.StackID)),
		allow("FinishLifecycleHooks", "autoscaling", "CompleteLifecycleAction",
			cfn.ARN("autoscaling", "autoScalingGroup:*:autoScalingGroupName/"+autoScalingGroup)),
		dcvLicenseGrant())
}

func efsGrants(fileSystems []any) []cfn.Map {
	return allowAny("MountEfs", "elasticfilesystem", "ClientMount ClientRootAccess ClientWrite", fileSystems)
}

// allowAny is allow for resources of which there may be none.
func allowAny(sid, service, actions string, resources []any) []cfn.Map {
	if len(resources) == 0 {
		return nil
	}
	return []cfn.Map{allow(sid, service, actions, resources...)}
}

func s3AccessGrants(entries []config.S3Access) []cfn.Map {
	var readable, writable []any
	for _, entry := range entries {
		arns := []any{s3ARN(entry.BucketName), s3ARN(entry.BucketName + "/*")}
		if entry.KeyName != "" {
			arns = []any{s3ARN(entry.BucketName + "/" + entry.KeyName)}
		}
		if entry.EnableWriteAccess {
			writable = append(writable, arns...)
		} else {
			readable = append(readable, arns...)
		}
	}
	return append(allowAny("Read", "s3", "Get* List*", readable), allowAny("ReadAndWrite", "s3", "*", writable)...)
}

func (c *cluster) cookbookGrants() []cfn.Map {
	object, inS3 := strings.CutPrefix(c.Config.DevSettings.Cookbook.ChefCookbook, "s3://")
	if !inS3 {
		return nil
	}
	bucket, _, _ := strings.Cut(object, "/")
	return []cfn.Map{
		allow("LocateCookbook", "s3", "GetBucketLocation", s3ARN(bucket)),
		allow("ReadCookbook", "s3", "GetObject", s3ARN(object)),
	}
}
