package template

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"clusterform/internal/config"
	"clusterform/template/boot"
	"clusterform/template/cfn"
)

// dna.json holds the attributes with which the AMI's cookbook sets a node up. Its flags are text.

// none is how the cookbook is told that something is off.
const none = "NONE"

const defaultEphemeralDir = "/scratch"

func valueIf(on bool, value string) string {
	if on {
		return value
	}
	return none
}

// dna merges sets of attributes into a dna.json.
func dna(sets ...cfn.Map) cfn.Map { return cfn.Map{"cluster": merged(sets...)} }

func merged(sets ...cfn.Map) cfn.Map {
	all := maps.Clone(sets[0])
	for _, set := range sets[1:] {
		maps.Copy(all, set)
	}
	return all
}

// clusterDNA is what every node is told.
func (c *cluster) clusterDNA() cfn.Map {
	settings, logs := c.Config, c.Config.Monitoring.Logs
	attributes := merged(c.mounts.dna(), cfn.Map{
		"stack_name":                           c.Name,
		"stack_arn":                            cfn.Ref(cfn.StackID),
		"region":                               c.Region,
		"base_os":                              settings.Image.OS,
		"cluster_user":                         settings.Image.DefaultUser(),
		"scheduler":                            settings.Scheduling.Scheduler,
		"cluster_s3_bucket":                    c.Bucket,
		"cluster_config_s3_key":                c.key(impliedConfigFile),
		"cluster_config_version":               cfn.Ref(impliedConfigVersionParameter),
		"shared_storage_type":                  strings.ToLower(settings.HeadNode.SharedStorageType),
		"default_user_home":                    strings.ToLower(settings.DeploymentSettings.DefaultUserHome),
		"disable_sudo_access_for_default_user": strconv.FormatBool(settings.DeploymentSettings.DisableSudoAccessForDefaultUser),
		"dns_domain":                           c.domain,
		"hosted_zone":                          c.zone,
		"use_private_hostname":                 strconv.FormatBool(settings.Scheduling.SlurmSettings.DNS.UseEC2Hostnames),
		"log_group_name":                       c.logGroupName(),
		"cw_logging_enabled":                   strconv.FormatBool(logs.CloudWatch.Enabled),
		"log_rotation_enabled":                 strconv.FormatBool(logs.Rotation.Enabled),
		"enable_intel_hpc_platform":            strconv.FormatBool(settings.AdditionalPackages.IntelSoftware.IntelHPCPlatform),
		"custom_node_package":                  settings.DevSettings.NodePackage,
	})
	if !c.since("3.16.0") {
		attributes["custom_awsbatchcli_package"] = settings.DevSettings.AWSBatchCLIPackage
	}
	return attributes
}

// dna describes each kind of storage in parallel lists.
func (all mounts) dna() cfn.Map {
	mountDir := func(m *mount) any { return m.config.MountDir }
	arrays, nfs, others := all.of(raid), all.of(efs), all.of(fsx)
	level := ""
	for _, array := range arrays {
		level = strconv.Itoa(array.config.EBS.RAID.Type)
	}
	return cfn.Map{
		"ebs_shared_dirs":            all.of(ebs).column(mountDir),
		"raid_shared_dir":            arrays.column(mountDir),
		"raid_type":                  level,
		"efs_shared_dirs":            nfs.column(mountDir),
		"efs_fs_ids":                 cfn.Join(",", nfs.ids()),
		"efs_encryption_in_transits": nfs.column(func(m *mount) any { return strconv.FormatBool(m.config.EFS.EncryptionInTransit) }),
		"efs_iam_authorizations":     nfs.column(func(m *mount) any { return strconv.FormatBool(m.config.EFS.IAMAuthorization) }),
		"efs_access_point_ids":       nfs.column(func(m *mount) any { return cmp.Or(m.config.EFS.AccessPointID, "none") }),
		"fsx_shared_dirs":            others.column(mountDir),
		"fsx_fs_ids":                 cfn.Join(",", others.ids()),
		"fsx_fs_types":               others.column(func(m *mount) any { return m.fsx.fileSystemType }),
		"fsx_dns_names":              others.column(func(m *mount) any { return m.fsx.dnsName }),
		"fsx_mount_names":            others.column(func(m *mount) any { return m.fsx.mountName }),
		"fsx_volume_junction_paths":  others.column(func(m *mount) any { return m.fsx.path }),
	}
}

func nodeDNA(launchTemplateID string, proxy config.Proxy, ephemeral config.EphemeralVolume) cfn.Map {
	return cfn.Map{
		"launch_template_id": launchTemplateID,
		"proxy":              cmp.Or(proxy.HTTPProxyAddress, none),
		"ephemeral_dir":      cmp.Or(ephemeral.MountDir, defaultEphemeralDir),
	}
}

func dcvDNA(dcv config.DCV, server string) cfn.Map {
	attributes := cfn.Map{"dcv_enabled": "false", "dcv_port": none}
	if dcv.Present() {
		attributes["dcv_port"] = dcv.Port
	}
	if dcv.Enabled {
		attributes["dcv_enabled"] = server
	}
	return attributes
}

func (c *cluster) headDNA() cfn.Map {
	head := c.Config.HeadNode
	return dna(c.clusterDNA(), nodeDNA(boot.HeadLaunchTemplate, head.Networking.Proxy, head.LocalStorage.EphemeralVolume),
		dcvDNA(head.DCV, "head_node"), cfn.Map{
			"node_type":                      headNodeName,
			"volume":                         cfn.Join(",", c.mounts.of(ebs).ids()),
			"raid_vol_ids":                   cfn.Join(",", c.mounts.of(raid).ids()),
			"ddb_table":                      cfn.Ref(statusTableID),
			"slurm_ddb_table":                cfn.Ref(slurmTableID),
			"change_set_s3_key":              c.key(ChangeSetFile),
			"instance_types_data_s3_key":     c.key(instanceTypesFile),
			"instance_types_data_version":    cfn.Ref(instanceTypesVersionParameter),
			"head_node_imds_secured":         strconv.FormatBool(head.IMDS.Secured),
			"compute_node_bootstrap_timeout": c.Config.DevSettings.Timeouts.ComputeNodeBootstrapTimeout,
			"p6egb200_block_sizes":           cfn.Optional(c.ultraserverSizes()),
			"directory_service":              directoryDNA(c.Config.DirectoryService),
		})
}

// ultraserverSizes lists the sizes of the Capacity Blocks in use, from which the head node builds Slurm's topology.
func (c *cluster) ultraserverSizes() string {
	var sizes []int
	for _, queue := range c.Config.Scheduling.SlurmQueues {
		for i := range queue.ComputeResources {
			if block, ok := c.Facts.CapacityBlocks[queue.ReservationOf(&queue.ComputeResources[i]).CapacityReservationID]; ok {
				sizes = append(sizes, block.Size)
			}
		}
	}
	slices.Sort(sizes)
	var texts []string
	for _, size := range slices.Compact(sizes) {
		texts = append(texts, strconv.Itoa(size))
	}
	return strings.Join(texts, ", ")
}

func directoryDNA(directory *config.DirectoryService) cfn.Map {
	if directory == nil {
		return nil
	}
	return cfn.Map{
		"enabled":                     "true",
		"domain_name":                 directory.DomainName,
		"domain_addr":                 directory.DomainAddr,
		"domain_read_only_user":       directory.DomainReadOnlyUser,
		"password_secret_arn":         directory.PasswordSecretARN,
		"ldap_tls_ca_cert":            cmp.Or(directory.LDAPTLSCACert, none),
		"ldap_tls_req_cert":           directory.LDAPTLSReqCert,
		"ldap_access_filter":          cmp.Or(directory.LDAPAccessFilter, none),
		"generate_ssh_keys_for_users": strconv.FormatBool(directory.GenerateSSHKeysForUsers),
		"additional_sssd_configs":     verbatim(directory.AdditionalSSSDConfigs),
	}
}

// workerDNA is what compute and login nodes are told.
func (c *cluster) workerDNA(nodeType string, directory cfn.Map) cfn.Map {
	directory["enabled"] = strconv.FormatBool(c.Config.DirectoryService != nil)
	return merged(c.clusterDNA(), cfn.Map{
		"node_type":            nodeType,
		"cluster_name":         c.Name,
		"head_node_private_ip": c.headInterface.Attr("PrimaryPrivateIpAddress"),
		"directory_service":    directory,
	})
}

// computeDNA is alike for all queues.
func (c *cluster) computeDNA() cfn.Map {
	return merged(c.workerDNA("ComputeFleet", cfn.Map{}), cfn.Map{"slurm_ddb_table": cfn.Ref(slurmTableID)})
}

func computeResourceDNA(queue *config.Queue, resource *config.ComputeResource, launchTemplateID string) cfn.Map {
	return merged(nodeDNA(launchTemplateID, queue.Networking.Proxy, queue.ComputeSettings.LocalStorage.EphemeralVolume), cfn.Map{
		"scheduler_queue_name":            queue.Name,
		"scheduler_compute_resource_name": resource.Name,
		"enable_efa":                      valueIf(resource.EFA.Enabled, "efa"),
		"enable_efa_gdr":                  valueIf(resource.EFA.GDRSupport, "compute"),
	})
}

func (c *cluster) loginDNA(pool *config.Pool, launchTemplateID string) cfn.Map {
	directory := cmp.Or(c.Config.DirectoryService, &config.DirectoryService{})
	return dna(
		c.workerDNA(loginNodeType, cfn.Map{
			"domain_read_only_user":       directory.DomainReadOnlyUser,
			"generate_ssh_keys_for_users": strconv.FormatBool(directory.GenerateSSHKeysForUsers),
		}),
		nodeDNA(launchTemplateID, pool.Networking.Proxy, config.EphemeralVolume{}),
		dcvDNA(pool.DCV, "login_node"),
		cfn.Map{"pool_name": pool.Name})
}
