package config

// ClusterIAM applies to all the roles that the cluster creates.
type ClusterIAM struct {
	Section
	Roles               Roles  `update:"supported"`
	PermissionsBoundary string `format:"policy" update:"supported"`
	ResourcePrefix      string `update:"unsupported"`
}

// Roles is the user's own roles for what is not a node.
type Roles struct {
	Section
	LambdaFunctionsRole string
}

// NodeIAM is the permissions of the head node, a queue or a pool.
type NodeIAM struct {
	Section
	InstanceRole          string      `format:"role"`
	AdditionalIAMPolicies []IAMPolicy `key:"AdditionalIamPolicies" by:"Policy" default:"[]"`
	S3Access              []S3Access  `by:"BucketName"`
	InstanceProfile       string      `format:"instance-profile" replaces:"true"`
}

// IAMPolicy is a managed policy to attach to a node's role.
type IAMPolicy struct {
	Section
	Policy string `required:"true" format:"policy"`
}

// S3Access opens a bucket, or some of its keys, to a node.
type S3Access struct {
	Section
	BucketName        string `required:"true" format:"bucket"`
	KeyName           string
	EnableWriteAccess bool `default:"false"`
}

// PolicyARNs returns the additional policies.
func (i NodeIAM) PolicyARNs() []string {
	var arns []string
	for _, policy := range i.AdditionalIAMPolicies {
		arns = append(arns, policy.Policy)
	}
	return arns
}
