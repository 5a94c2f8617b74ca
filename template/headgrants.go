package template

import (
	"cmp"
	"slices"
	"strings"

	"clusterform/internal/config"
	"clusterform/template/cfn"
)

// headGrants are what the head node needs to set itself up and to run the fleet.
func (c *cluster) headGrants() []cfn.Map {
	grants := []cfn.Map{
		allow("DescribeNodes", "ec2", "DescribeCapacityReservations DescribeInstanceAttribute DescribeInstanceStatus "+
			"DescribeInstances DescribeLaunchTemplateVersions DescribeVolumes", "*"),
		allow("AttachAndTag", "ec2", "AttachVolume CreateTags DetachVolume", cfn.ARN("ec2", "instance/*"), cfn.ARN("ec2", "volume/*")),
		allow("ReadArtifacts", "s3", "GetBucketLocation GetObject GetObjectVersion ListBucket", c.artifactARNs()...),
		allow("FollowStack", "cloudformation", "DescribeStackResource DescribeStacks SignalResource", cfn.Ref(cfn.StackID)),
		allow("KeepStatus", "dynamodb", "BatchGetItem GetItem PutItem UpdateItem", tableARN(c.statusTableName())),
		allow("LaunchNodes", "ec2", "CreateFleet RunInstances", c.launchARNs()...),
		allow("PassNodeRoles", "iam", "PassRole", c.queueRoleARNs()...),
		c.terminateGrant(),
		releaseFilesGrant(),
		dcvLicenseGrant(),
	}
	// Rotating the munge key starts with a check that no login node is running.
	if len(c.Config.LoginNodes.Pools) > 0 && c.Config.Scheduling.SlurmSettings.MungeKeySecretARN != "" {
		grants = append(grants, allow("WatchLoginNodes", "elasticloadbalancing", "DescribeTargetGroups DescribeTargetHealth", "*"))
	}
	if c.Config.Monitoring.Logs.CloudWatch.Enabled {
		grants = append(grants, c.consoleGrant())
	}
	return slices.Concat(grants, c.reservationGrants(), c.secretGrants())
}

// launchARNs are the resources that a launch of compute nodes touches.
func (c *cluster) launchARNs() []any {
	// Without a key pair, the official release grants one by the name of None.
	resources := []string{
		"fleet/*", "instance/*", "launch-template/*", "network-interface/*", "placement-group/*", "security-group/*", "volume/*",
		"key-pair/" + cmp.Or(c.Config.HeadNode.SSH.KeyName, "None"),
	}
	for _, subnet := range c.computeSubnets() {
		resources = append(resources, "subnet/"+subnet)
	}
	var arns []any
	for _, resource := range resources {
		arns = append(arns, cfn.ARN("ec2", resource))
	}
	var images []string
	for _, queue := range c.Config.Scheduling.SlurmQueues {
		images = append(images, c.image(queue.Image))
	}
	for _, image := range distinct(images) {
		arns = append(arns, cfn.Concat("arn:", cfn.Ref(cfn.Partition), ":ec2:", cfn.Ref(cfn.Region), "::image/"+image))
	}
	return arns
}

func (c *cluster) queueRoleARNs() []any {
	var users []string
	for _, queue := range c.Config.Scheduling.SlurmQueues {
		users = append(users, cmp.Or(queue.IAM.InstanceRole, c.Facts.InstanceProfiles[queue.IAM.InstanceProfile].RoleARN))
	}
	arns := cfn.List(distinct(users))
	if slices.Contains(users, "") {
		arns = append(arns, cfn.GlobalARN("iam", cfn.Ref(cfn.AccountID), "role"+c.nodePath()+"*"))
	}
	return arns
}

// consoleGrant lets the head node log the console of a compute node that fails to boot.
func (c *cluster) consoleGrant() cfn.Map {
	var queues []string
	for _, queue := range c.Config.Scheduling.SlurmQueues {
		queues = append(queues, queue.Name)
	}
	return where(allow("ReadConsoles", "ec2", "GetConsoleOutput", cfn.ARN("ec2", "instance/*")), cfn.Map{
		"aws:ResourceTag/" + clusterNameTag: c.Name,
		"aws:ResourceTag/" + nodeTypeTag:    computeNodeType,
		"aws:ResourceTag/" + queueTag:       queues,
	})
}

func (c *cluster) reservationGrants() []cfn.Map {
	var reservations, groups []string
	note := func(target *config.CapacityReservationTarget) {
		if target != nil {
			reservations = append(reservations, c.Facts.Reservations[target.CapacityReservationID].ARN)
			groups = append(groups, target.CapacityReservationResourceGroupARN)
		}
	}
	for _, queue := range c.Config.Scheduling.SlurmQueues {
		note(queue.CapacityReservationTarget)
		for _, resource := range queue.ComputeResources {
			note(resource.CapacityReservationTarget)
		}
	}
	groupARNs := cfn.List(distinct(groups))
	return slices.Concat(
		allowAny("UseReservations", "ec2", "RunInstances", cfn.List(distinct(reservations))),
		allowAny("UseReservationGroups", "ec2", "CreateFleet RunInstances", groupARNs),
		allowAny("ListReservationGroups", "resource-groups", "ListGroupResources", groupARNs))
}

func (c *cluster) secretGrants() []cfn.Map {
	slurm := c.Config.Scheduling.SlurmSettings
	secrets, parameters := []string{slurm.MungeKeySecretARN}, []any(nil)
	if slurm.Database != nil {
		secrets = append(secrets, slurm.Database.PasswordSecretARN)
	}
	if directory := c.Config.DirectoryService; directory != nil {
		if arn := directory.PasswordSecretARN; serviceOf(arn) == "ssm" {
			parameters = append(parameters, arn)
		} else {
			secrets = append(secrets, arn)
		}
	}
	return append(allowAny("ReadSecrets", "secretsmanager", "GetSecretValue", cfn.List(distinct(secrets))),
		allowAny("ReadParameters", "ssm", "GetParameter", parameters)...)
}

func serviceOf(arn string) string {
	if fields := strings.Split(arn, ":"); len(fields) > 2 {
		return fields[2]
	}
	return ""
}
