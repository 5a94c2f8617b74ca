package template

import "clusterform/template/cfn"

// The S3 versions of the node files are parameters, so that they can be uploaded while the templates are compiled.
const (
	impliedConfigVersionParameter = "ImpliedConfigVersion"
	instanceTypesVersionParameter = "InstanceTypesDataVersion"
)

// addParameters declares the stack's parameters. Most are only there for the official CLI to read.
func (c *cluster) addParameters() {
	c.root.Parameter("ClusterUser", "The account to log in to", c.Config.Image.DefaultUser())
	c.root.Parameter("Scheduler", "The job scheduler", c.Config.Scheduling.Scheduler)
	c.root.Parameter("ResourcesS3Bucket", "The bucket that holds the cluster's files", c.Bucket)
	c.root.Parameter("ArtifactS3RootDirectory", "The cluster's directory in that bucket", c.Directory)
	c.root.Parameter(ConfigVersionParameter, "The S3 version of "+ConfigFile, "")
	c.root.Parameter(impliedConfigVersionParameter, "The S3 version of "+impliedConfigFile, "")
	c.root.Parameter(instanceTypesVersionParameter, "The S3 version of "+instanceTypesFile, "")
	if image := c.Facts.OfficialImage; image != "" {
		c.root.Parameter(OfficialImageParameter, "The AMI of nodes without a CustomAmi", image)
	}
}

func (c *cluster) addOutputs(head *cfn.Resource) {
	c.root.Output("HeadNodeInstanceID", "The head node", head.Ref())
	c.root.Output("HeadNodePrivateIP", "The head node's address in the VPC", head.Attr("PrivateIp"))
	c.root.Output("HeadNodePrivateDnsName", "The head node's name in the VPC", head.Attr("PrivateDnsName"))
	for _, kind := range []storageKind{ebs, raid, efs, fsx} {
		c.root.Output(string(kind)+"Ids", "The cluster's "+string(kind)+" storage", cfn.Join(",", c.mounts.of(kind).ids()))
	}
}
