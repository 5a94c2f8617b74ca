package config

// LoginNodes is the pools of instances that people log in to.
type LoginNodes struct {
	Section
	Pools []Pool `required:"true" by:"Name" update:"login-pools *=pool-stop"`
}

// Pool is a group of like login nodes behind a load balancer.
type Pool struct {
	Section
	Name            string `required:"true"`
	InstanceType    string `required:"true"`
	Image           NodeImage
	Networking      PoolNetworking `required:"true"`
	Count           int            `required:"true" min:"0" update:"supported"`
	DCV             DCV            `key:"Dcv" update:"unsupported"`
	SSH             PoolSSH        `key:"Ssh" implied:"true"`
	CustomActions   CustomActions  `update:"ignored *=unsupported OnNodeUpdated=supported"`
	IAM             NodeIAM        `key:"Iam" implied:"true" without:"S3Access"`
	GracetimePeriod int            `default:"10" min:"3" max:"120" update:"supported"`
}

// PoolNetworking places a pool in a subnet.
type PoolNetworking struct {
	Section
	Firewall
	SubnetIDs []string `key:"SubnetIds" required:"true" format:"subnet" min:"1" max:"1"`
	Proxy     Proxy    `update:"pool-stop *=supported"`
}

// PoolSSH says who can log in to a pool. Its fields default to the head node's.
type PoolSSH struct {
	Section
	KeyName    string `until:"3.15.0"`
	AllowedIPs string `key:"AllowedIps" format:"cidr-or-prefix-list"`
}
