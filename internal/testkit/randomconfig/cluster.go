package randomconfig

import (
	"fmt"
	"slices"

	"clusterform/internal/document"
	"clusterform/internal/release"
)

func (m *mixer) cluster() *document.Node {
	os := pick(m, slices.Concat(m.release.Systems, []string{"alinux2023"})...)
	needsOwnAMI := os == "rocky8" || os == "rocky9"
	hasPools := m.chance(0.4)
	return section(
		"Region", when(m.region != "us-east-1" || m.chance(0.3), m.region),
		"Image", section("Os", os, "CustomAmi", when(needsOwnAMI || m.chance(0.2), m.hardware.ami)),
		"HeadNode", m.headNode(),
		"LoginNodes", when(hasPools, section("Pools", several(pick(m, 1, 1, 2, 3), m.pool))),
		"Scheduling", m.scheduling(),
		"SharedStorage", m.maybe(0.65, m.sharedStorage()),
		"Iam", m.maybe(0.45, m.clusterIAM()),
		"DirectoryService", m.maybe(0.25, m.directoryService()),
		"Monitoring", m.maybe(0.5, m.monitoring(hasPools && m.release.Has(release.Until("3.16.0")))),
		"Tags", m.maybe(0.4, m.tags("cluster")),
		"Imds", m.maybe(0.2, section("ImdsSupport", pick(m, "v1.0", "v2.0"))),
		"CustomS3Bucket", m.maybe(0.15, "mix-artifacts"),
		"AdditionalResources", m.maybe(0.1, "https://mix-scripts.s3.amazonaws.com/extras.yaml"),
		"AdditionalPackages", m.maybe(0.08, section("IntelSoftware", section("IntelHpcPlatform", m.random.IntN(2) == 0))),
		"DeploymentSettings", m.maybe(0.3, m.deploymentSettings()),
		"DevSettings", m.maybe(0.25, m.devSettings()),
	)
}

func (m *mixer) clusterIAM() *document.Node {
	return section(
		"Roles", m.maybe(0.35, section("LambdaFunctionsRole", m.arn("iam", "role/cluster-functions"))),
		"PermissionsBoundary", m.maybe(0.4, m.arn("iam", "policy/boundary")),
		"ResourcePrefix", m.maybe(0.5, pick(m, "lab-", "/research/", "/research/hpc/lab-")),
	)
}

func (m *mixer) secret(name string) string { return m.arn("secretsmanager", "secret:"+name+"-a1B2c3") }

func (m *mixer) directoryService() *document.Node {
	return section(
		"DomainName", pick(m, "corp.example.com", "dc=corp,dc=example,dc=com"),
		"DomainAddr", pick(m, "ldaps://ldap.example.com", "ldap://192.0.2.10,ldap://192.0.2.11"),
		"PasswordSecretArn", pick(m, m.secret("directory"), m.arn("ssm", "parameter/directory-password")),
		"DomainReadOnlyUser", "cn=reader,ou=Users,dc=corp,dc=example,dc=com",
		"LdapTlsCaCert", m.maybe(0.4, "/etc/pki/corp.pem"),
		"LdapTlsReqCert", m.maybe(0.4, pick(m, "never", "allow", "try", "demand", "hard")),
		"LdapAccessFilter", m.maybe(0.4, "(&(objectClass=user)(memberOf=cn=hpc,dc=corp))"),
		"GenerateSshKeysForUsers", m.flag(0.4),
		"AdditionalSssdConfigs", m.maybe(0.4, section("debug_level", "0x1ff", "ldap_id_mapping", m.flag(0.5), "timeout", m.maybe(0.5, 30))),
	)
}

func (m *mixer) monitoring(needsLogs bool) *document.Node {
	enabled := func() any { return m.maybe(0.4, section("Enabled", m.random.IntN(2) == 0)) }
	return section(
		"DetailedMonitoring", m.flag(0.4),
		"Logs", section(
			"CloudWatch", section(
				"Enabled", m.maybe(0.4, m.random.IntN(2) == 0 || needsLogs),
				"RetentionInDays", m.maybe(0.4, pick(m, 0, 7, 30, 3653)),
				"DeletionPolicy", m.maybe(0.4, pick(m, "Delete", "Retain")),
			),
			"Rotation", enabled(),
		),
		"Dashboards", section("CloudWatch", enabled()),
		"Alarms", enabled(),
	)
}

// tags have values that read as other types, and keys that differ by level.
func (m *mixer) tags(level string) []any {
	keys := some(m, 3, "team", "cost-centre", "project/phase", "Stage")
	return several(len(keys), func(i int) any {
		return section("Key", fmt.Sprint(level, ":", keys[i]), "Value", pick(m, "physics", "007", "true", "1.10", "a b=c", "2026-01-01"))
	})
}

func (m *mixer) deploymentSettings() *document.Node {
	return section(
		"LambdaFunctionsVpcConfig", m.maybe(0.45, section("SecurityGroupIds", m.securityGroups(), "SubnetIds", some(m, 2, subnets...))),
		"DisableSudoAccessForDefaultUser", m.flag(0.4),
		"DefaultUserHome", m.maybe(0.4, pick(m, "Shared", "Local")),
	)
}

func (m *mixer) devSettings() *document.Node {
	return section(
		"Cookbook", section(
			"ChefCookbook", m.maybe(0.3, pick(m, "s3://mix-scripts/cookbook.tgz", "https://example.com/cookbook.tgz")),
			"ExtraChefAttributes", m.maybe(0.3, pick(m, `{"cluster": {"slurm_node_reg_mem_percent": 80}}`, `{"site": {"name": "lab", "ratio": 0.5}}`)),
		),
		"NodePackage", m.maybe(0.25, "s3://mix-scripts/node.tgz"),
		"AwsBatchCliPackage", m.until("3.16.0", m.maybe(0.1, "s3://mix-scripts/batch-cli.tgz")),
		"AmiSearchFilters", m.maybe(0.2, section("Owner", "self", "Tags", m.maybe(0.5, m.tags("image")),
			"NamePrefix", m.since("3.15.0", 0.4, func() any { return "nightly-" }))),
		"Timeouts", section(
			"HeadNodeBootstrapTimeout", m.maybe(0.3, pick(m, 1500, 3000)),
			"ComputeNodeBootstrapTimeout", m.maybe(0.3, pick(m, 900, 2400)),
			"ComputeInstanceInfoTimeout", m.since("3.16.0", 0.3, func() any { return pick(m, 30, 240) }),
		),
		"ComputeStartupTimeMetricEnabled", m.flag(0.3),
		"EfaInterfaceType", m.since("3.15.0", 0.5, func() any { return pick(m, "efa", "efa", "efa-only") }),
	)
}

func (m *mixer) scheduling() *document.Node {
	queues, resources := pick(m, 1, 1, 2, 2, 3, 4), 3
	if m.random.IntN(25) == 0 {
		queues, resources = m.between(20, 25), 2 // enough for a second nested stack
	}
	return section(
		"Scheduler", "slurm",
		"ScalingStrategy", m.maybe(0.2, pick(m, "all-or-nothing", "best-effort", "greedy-all-or-nothing")),
		"SlurmSettings", m.maybe(0.65, m.slurmSettings()),
		"SlurmQueues", several(queues, func(i int) any { return m.queue(i, resources) }),
	)
}

func (m *mixer) slurmSettings() *document.Node {
	database := section(
		"Uri", pick(m, "db.example.com", "db.example.com:3307"),
		"UserName", "slurm",
		"PasswordSecretArn", m.secret("accounting"),
		"DatabaseName", m.maybe(0.4, "slurm_acct"),
	)
	daemon := section("Host", "slurmdbd.example.com", "Port", m.maybe(0.4, 6900))
	settings := section(
		"ScaledownIdletime", m.maybe(0.3, pick(m, -1, 5, 60)),
		"QueueUpdateStrategy", m.maybe(0.5, pick(m, "COMPUTE_FLEET_STOP", "DRAIN", "TERMINATE")),
		"EnableMemoryBasedScheduling", m.flag(0.25),
		"MungeKeySecretArn", m.maybe(0.25, m.secret("munge")),
		"Dns", m.maybe(0.35, pick(m,
			section("DisableManagedDns", true, "UseEc2Hostnames", m.flag(0.6)),
			section("HostedZoneId", "Z0123456789ABCDEFGHIJ"),
			section("UseEc2Hostnames", true),
		)),
	)
	accounting := pick(m, []any{"Database", database}, []any{"ExternalSlurmdbd", daemon})
	custom := pick(m,
		[]any{"CustomSlurmSettings", []any{section("MaxJobCount", 20000), section("NodeSet", "all", "Nodes", "ALL")}},
		[]any{"CustomSlurmSettingsIncludeFile", "s3://mix-scripts/slurm.conf"},
	)
	for _, option := range [][]any{accounting, custom} {
		if m.chance(0.35) {
			extend(settings, option...)
		}
	}
	return settings
}
