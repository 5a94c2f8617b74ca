package config

import "clusterform/internal/release"

// DeploymentSettings adapts the cluster to a restricted account.
type DeploymentSettings struct {
	Section
	LambdaFunctionsVPCConfig        *LambdaFunctionsVPCConfig `key:"LambdaFunctionsVpcConfig"`
	DisableSudoAccessForDefaultUser bool                      `update:"fleet-and-login-stop"`
	DefaultUserHome                 string                    `default:"Shared" oneof:"Shared Local"`
}

// LambdaFunctionsVPCConfig runs the cluster's functions inside a VPC.
type LambdaFunctionsVPCConfig struct {
	Section
	SecurityGroupIDs []string `key:"SecurityGroupIds" required:"true" format:"security-group" min:"1" max:"5"`
	SubnetIDs        []string `key:"SubnetIds" required:"true" format:"subnet" min:"1" max:"16"`
}

// DevSettings replaces parts of ParallelCluster itself. InstanceTypesData is JSON text.
type DevSettings struct {
	Section
	Cookbook                        Cookbook `update:"unsupported"`
	NodePackage                     string   `update:"unsupported"`
	AWSBatchCLIPackage              string   `key:"AwsBatchCliPackage" until:"3.16.0" update:"unsupported"`
	ClusterTemplate                 string
	AMISearchFilters                AMISearchFilters `key:"AmiSearchFilters" update:"unsupported"`
	InstanceTypesData               string
	Timeouts                        Timeouts
	ComputeStartupTimeMetricEnabled bool   `default:"false"`
	EFAInterfaceType                string `key:"EfaInterfaceType" since:"3.15.0" update:"queue-strategy"`
}

// EFALayout returns the release's layout, unless EfaInterfaceType asks for the older one. Any other value has no effect.
func (c *Cluster) EFALayout() release.EFALayout {
	if c.DevSettings.EFAInterfaceType == "efa" {
		return release.EFACombined
	}
	return c.Release.EFA
}

// Cookbook replaces or tunes the Chef cookbook. ExtraChefAttributes is JSON text.
type Cookbook struct {
	Section
	ChefCookbook        string `replaces:"true"`
	ExtraChefAttributes string
}

// AMISearchFilters changes where the official AMI is looked for.
type AMISearchFilters struct {
	Section
	Tags       []Tag `by:"Key"`
	Owner      string
	NamePrefix string `since:"3.15.0"`
}

// Timeouts is how many seconds a node has to boot.
type Timeouts struct {
	Section
	HeadNodeBootstrapTimeout    int `default:"2100" min:"1" update:"unsupported"`
	ComputeNodeBootstrapTimeout int `default:"2100" min:"1"`
	ComputeInstanceInfoTimeout  int `default:"90" min:"1" since:"3.16.0"`
}
