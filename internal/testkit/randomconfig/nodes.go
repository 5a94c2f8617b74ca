package randomconfig

import (
	"fmt"

	"clusterform/internal/document"
)

// hardware is the instance types and an AMI of one architecture.
type hardware struct {
	ami string
	// general suits any node. efa supports EFA, some of it with several network cards.
	general, efa []string
	// alike has equal CPU counts, as the Instances of one compute resource must.
	alike []string
	// reserved is the instance type of the made-up capacity reservations, or "" if there are none.
	reserved string
}

var (
	intel = hardware{
		ami:     "ami-0123456789abcdef0",
		general: []string{"c5.xlarge", "t3.medium", "m5d.2xlarge", "r6i.large", "g4dn.xlarge", "c7a.2xlarge"},
		efa: []string{
			"c5n.18xlarge", "hpc6a.48xlarge", "p4d.24xlarge", "c6in.32xlarge", "trn1.32xlarge", "p5.48xlarge",
			"hpc6id.32xlarge", "p6-b300.48xlarge",
		},
		alike:    []string{"c5.2xlarge", "c5d.2xlarge", "m5.2xlarge", "r5.2xlarge"},
		reserved: "c5.xlarge",
	}
	graviton = hardware{
		ami:     "ami-0a64a64a64a64a640",
		general: []string{"c6g.xlarge", "t4g.medium", "m6gd.large", "c7g.2xlarge", "g5g.xlarge"},
		efa:     []string{"c6gn.16xlarge", "hpc7g.16xlarge", "c7gn.16xlarge", "p6e-gb200.36xlarge"},
		alike:   []string{"c6g.2xlarge", "m6g.2xlarge", "r6g.2xlarge", "c7g.2xlarge"},
	}
	// subnets lie in three zones. The head node is in the first.
	subnets = []string{"subnet-0123456789abcde0a", "subnet-0123456789abcde0b", "subnet-0123456789abcde0c"}
)

func (m *mixer) headNode() *document.Node {
	internal := pick(m, "Ebs", "Efs")
	sharesOn := m.chance(0.35)
	return section(
		"InstanceType", pick(m, pick(m, m.hardware.general...), pick(m, m.hardware.general...), pick(m, m.hardware.efa...)),
		"DisableSimultaneousMultithreading", m.flag(0.2),
		"Networking", m.networking(
			"SubnetId", subnets[0],
			"ElasticIp", m.maybe(0.3, pick[any](m, true, true, false, "198.51.100.7")),
		),
		"Ssh", m.maybe(0.7, m.ssh("admin")),
		"LocalStorage", m.maybe(0.4, m.localStorage("DeleteOnTermination", m.flag(0.3))),
		"SharedStorageType", when(sharesOn, internal),
		"SharedStorageEfsSettings", when(sharesOn && internal == "Efs", section("Encrypted", m.flag(0.6))),
		"Dcv", m.maybe(0.25, m.dcv()),
		"CustomActions", m.maybe(0.35, m.actions("OnNodeStart", "OnNodeConfigured", "OnNodeUpdated")),
		"Iam", m.maybe(0.45, m.nodeIAM("head", m.s3Access())),
		"Imds", m.maybe(0.2, section("Secured", m.random.IntN(2) == 0)),
		"Image", m.maybe(0.15, section("CustomAmi", m.hardware.ami)),
	)
}

func (m *mixer) pool(i int) any {
	subnet := subnets[0]
	if !m.oneSubnet {
		subnet = pick(m, subnets...)
	}
	return section(
		"Name", fmt.Sprint("login", i),
		"InstanceType", pick(m, m.hardware.general...),
		"Count", m.between(0, 3),
		"Networking", m.networking("SubnetIds", []any{subnet}),
		"Image", m.maybe(0.2, section("CustomAmi", m.hardware.ami)),
		"Ssh", m.maybe(0.4, m.ssh(m.until("3.15.0", "users"))),
		"Dcv", m.maybe(0.3, m.dcv()),
		"CustomActions", m.maybe(0.3, m.actions("OnNodeStart", "OnNodeConfigured", "OnNodeUpdated")),
		"Iam", m.maybe(0.4, m.nodeIAM(fmt.Sprint("login", i), nil)),
		"GracetimePeriod", m.maybe(0.3, m.between(3, 120)),
	)
}

// networking adds what all nodes' Networking sections have to their own keys and values.
func (m *mixer) networking(own ...any) *document.Node {
	return extend(section(own...),
		pick(m, "SecurityGroups", "AdditionalSecurityGroups"), m.maybe(0.4, m.securityGroups()),
		"Proxy", m.maybe(0.15, section("HttpProxyAddress", pick(m, "http://proxy.example.com:3128", "https://192.0.2.8:8443"))),
	)
}

// securityGroups come from a small set, so that nodes share some.
func (m *mixer) securityGroups() []any {
	return some(m, 2, "sg-0aaaa111", "sg-0bbbb222", "sg-0123456789abcdef1", "sg-0123456789abcdef2")
}

func (m *mixer) allowedIPs() any {
	return m.maybe(0.45, pick(m, "192.0.2.0/24", "203.0.113.9/32", "0.0.0.0/0", "pl-0123abcd"))
}

func (m *mixer) ssh(key any) *document.Node {
	return section("KeyName", m.maybe(0.7, key), "AllowedIps", m.allowedIPs())
}

func (m *mixer) dcv() *document.Node {
	return section("Enabled", m.random.IntN(4) > 0, "Port", m.maybe(0.4, pick(m, 8443, 9443)), "AllowedIps", m.allowedIPs())
}

func (m *mixer) localStorage(rootExtras ...any) *document.Node {
	root := extend(m.volume(pick(m, "gp2", "gp3", "io1", "io2")), "Size", m.maybe(0.7, pick(m, 60, 100, 200)))
	return section(
		"RootVolume", m.maybe(0.8, extend(root, rootExtras...)),
		"EphemeralVolume", m.maybe(0.3, section("MountDir", pick(m, "/local", "/mnt/nvme"))),
	)
}

func (m *mixer) volume(volumeType string) *document.Node {
	gp3 := volumeType == "gp3"
	return section(
		"VolumeType", when(!gp3 || m.chance(0.5), volumeType),
		"Encrypted", m.flag(0.3),
		"Iops", pick(m, nil, when(gp3, 4000), when(volumeType == "io1" || volumeType == "io2", 1000)),
		"Throughput", when(gp3, m.maybe(0.4, 250)),
	)
}

func (m *mixer) actions(events ...string) *document.Node {
	script := func(int) any {
		return section(
			"Script", pick(m, "s3://mix-scripts/prepare.sh", "s3://mix-scripts/dir/finish.sh", "https://example.com/setup.sh"),
			"Args", m.maybe(0.6, some(m, 3, "--fast", "42", "true", "two words", `it's "quoted"`, "${HOME}", "a\nb", "")),
		)
	}
	actions := section()
	for _, event := range events {
		extend(actions, event, m.maybe(0.5, pick(m, script(0), any(section("Sequence", several(m.between(1, 3), script))))))
	}
	return actions
}

func (m *mixer) nodeIAM(name string, s3Access any) *document.Node {
	policies := some(m, 2,
		section("Policy", "arn:"+m.partition+":iam::aws:policy/AmazonSSMManagedInstanceCore"),
		section("Policy", "arn:"+m.partition+":iam::aws:policy/CloudWatchAgentServerPolicy"),
		section("Policy", m.arn("iam", "policy/site/"+name)),
	)
	managed := section("AdditionalIamPolicies", m.maybe(0.6, policies), "S3Access", m.maybe(0.6, s3Access))
	path := pick(m, "", "site/hpc/")
	return pick(m, managed, managed,
		section("InstanceRole", m.arn("iam", "role/"+path+name)),
		section("InstanceProfile", m.arn("iam", "instance-profile/"+path+name)),
	)
}

// s3Access may name a bucket twice, with different keys.
func (m *mixer) s3Access() []any {
	return several(m.between(1, 3), func(i int) any {
		return section(
			"BucketName", pick(m, "mix-scripts", "mix-data", "mix.results", "*"),
			"KeyName", m.maybe(0.5, fmt.Sprintf("part%d/*", i)),
			"EnableWriteAccess", m.flag(0.5),
		)
	})
}
