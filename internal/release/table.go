package release

import "strings"

const defaultVersion = "3.14.2"

// table has a row for each release that has been compared with the official one, oldest first. No row is ever
// removed, since a cluster keeps its release.
var table = []*Release{
	row("3.14.0", "18.4.12", withAmazonLinux2, "/tmp", LoginCfnInit, EFACombined),
	row("3.14.1", "18.4.12", withAmazonLinux2, "/tmp", LoginCfnInit, EFACombined),
	row("3.14.2", "18.4.12", withAmazonLinux2, "/tmp", LoginCfnInit, EFACombined),
	row("3.15.0", "18.4.12", withAmazonLinux2, "/tmp", LoginCfnInit, EFAOnly),
	row("3.15.1", "18.4.12", withAmazonLinux2, "/tmp", LoginCfnInit, EFAOnly),
	row("3.16.0", "19.3.14", systems, "/opt/parallelcluster/tmp", LoginUserData, EFAOnly),
	row("3.16.1", "19.3.14", systems, "/opt/parallelcluster/tmp", LoginUserData, EFAOnly),
}

const (
	systems          = "alinux2023 ubuntu2204 ubuntu2404 rhel8 rocky8 rhel9 rocky9"
	withAmazonLinux2 = "alinux2 " + systems
)

// regions is the same for every row so far.
var regions = strings.Fields(`af-south-1 ap-east-1 ap-northeast-1 ap-northeast-2 ap-south-1 ap-southeast-1 ap-southeast-2
	ap-southeast-3 ap-southeast-5 ap-southeast-7 ca-central-1 cn-north-1 cn-northwest-1 eu-central-1 eu-north-1 eu-south-1
	eu-west-1 eu-west-2 eu-west-3 il-central-1 me-south-1 sa-east-1 us-east-1 us-east-2 us-gov-east-1 us-gov-west-1
	us-iso-east-1 us-iso-west-1 us-isob-east-1 us-west-1 us-west-2`)

func row(version, chef, systems, bootDirectory string, login LoginBoot, efa EFALayout) *Release {
	return &Release{
		Version: version, Chef: chef, Systems: strings.Fields(systems), Regions: regions,
		BootDirectory: bootDirectory, LoginBoot: login, EFA: efa,
	}
}
