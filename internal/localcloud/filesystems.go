package localcloud

import (
	"cmp"
	"regexp"

	"clusterform/internal/localcloud/wire"
)

var fsxService = service{
	protocol: wire.JSON,
	handlers: map[string]handler{
		"DescribeFileSystems": lookup{
			param: "FileSystemIds", list: "FileSystems",
			notFound: "FileSystemNotFound", describe: lustre("FileSystem"),
		}.handle,
		"DescribeFileCaches": lookup{
			param: "FileCacheIds", list: "FileCaches",
			notFound: "FileCacheNotFound", describe: lustre("FileCache"),
		}.handle,
		"DescribeVolumes": lookup{
			param: "VolumeIds", list: "Volumes",
			notFound: "VolumeNotFound", describe: describeFsxVolume,
		}.handle,
		"DescribeBackups": lookup{
			param: "BackupIds", list: "Backups",
			notFound: "BackupNotFound", describe: describeBackup,
		}.handle,
		"DescribeStorageVirtualMachines": lookup{
			param: "StorageVirtualMachineIds", list: "StorageVirtualMachines",
			notFound: "StorageVirtualMachineNotFound", describe: describeStorageMachine,
		}.handle,
		"DescribeDataRepositoryAssociations": lookup{list: "Associations"}.handle,
	},
}

// lustre describes a "FileSystem" or a "FileCache", which differ only in their field names.
func lustre(kind string) func(string, Call) wire.Fields {
	return func(id string, call Call) wire.Fields {
		return wire.Fields{
			kind + "Id": id, kind + "Type": "LUSTRE", "Lifecycle": "AVAILABLE", "DNSName": id + ".fsx." + call.Region + ".example",
			"VpcId": vpcID, "SubnetIds": []string{"subnet-0123456789abcdef0"}, "NetworkInterfaceIds": []string{"eni-0123456789abcdef0"},
			"LustreConfiguration": wire.Fields{"MountName": "lustre"},
		}
	}
}

// describeFsxVolume answers for ONTAP and OpenZFS at once, since an id does not tell which is meant.
func describeFsxVolume(id string, _ Call) wire.Fields {
	return wire.Fields{
		"VolumeId": id, "FileSystemId": "fs-0123456789abcdef0", "Lifecycle": "AVAILABLE",
		"OntapConfiguration":   wire.Fields{"JunctionPath": "/ontap", "StorageVirtualMachineId": "svm-0123456789abcdef0"},
		"OpenZFSConfiguration": wire.Fields{"VolumePath": "/fsx/zfs"},
	}
}

func describeBackup(id string, _ Call) wire.Fields {
	return wire.Fields{"BackupId": id, "Lifecycle": "AVAILABLE"}
}

func describeStorageMachine(id string, call Call) wire.Fields {
	return wire.Fields{
		"StorageVirtualMachineId": id, "Endpoints": wire.Fields{"Nfs": wire.Fields{"DNSName": id + ".fsx." + call.Region + ".example"}},
	}
}

var efsService = service{
	protocol: wire.RestJSON,
	routes: map[string]*regexp.Regexp{
		"DescribeFileSystems":               regexp.MustCompile(`^GET /[^/]+/file-systems$`),
		"DescribeAccessPoints":              regexp.MustCompile(`^GET /[^/]+/access-points$`),
		"DescribeMountTargets":              regexp.MustCompile(`^GET /[^/]+/mount-targets$`),
		"DescribeMountTargetSecurityGroups": regexp.MustCompile(`^GET /[^/]+/mount-targets/(?P<MountTargetId>[^/]+)/security-groups$`),
	},
	handlers: map[string]handler{
		"DescribeFileSystems": single("FileSystemId", "FileSystemNotFound", func(id string, _ Call) wire.Fields {
			return wire.Fields{"FileSystems": []wire.Fields{{"FileSystemId": id, "LifeCycleState": "available"}}}
		}),
		"DescribeAccessPoints": single("AccessPointId", "AccessPointNotFound", func(id string, _ Call) wire.Fields {
			return wire.Fields{"AccessPoints": []wire.Fields{{"AccessPointId": id, "LifeCycleState": "available"}}}
		}),
		"DescribeMountTargets": single("FileSystemId", "FileSystemNotFound", describeMountTargets),
		"DescribeMountTargetSecurityGroups": single("MountTargetId", "MountTargetNotFound", func(string, Call) wire.Fields {
			return wire.Fields{"SecurityGroups": []string{securityGroupID}}
		}),
	},
	resource: func(_ *Cloud, call Call) string {
		if call.Input.Has("AccessPointId") {
			return call.arn("access-point/" + call.Input.Text("AccessPointId"))
		}
		return call.arn("file-system/" + cmp.Or(call.Input.Text("FileSystemId"), "*"))
	},
}

// describeMountTargets gives a file system one in every zone.
func describeMountTargets(id string, call Call) wire.Fields {
	return wire.Fields{"MountTargets": each(zoneLetters, func(letter string) wire.Fields {
		return wire.Fields{
			"MountTargetId": "fsmt-0123456789abcdef" + letter, "FileSystemId": id, "LifeCycleState": "available",
			"SubnetId": "subnet-0123456789abcdef" + letter, "AvailabilityZoneName": call.Region + letter, "VpcId": vpcID,
		}
	})}
}
