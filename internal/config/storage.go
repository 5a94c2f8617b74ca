package config

import "cmp"

// The values of StorageType.
const (
	EBS        = "Ebs"
	EFS        = "Efs"
	FSxLustre  = "FsxLustre"
	FSxOpenZFS = "FsxOpenZfs"
	FSxONTAP   = "FsxOntap"
	FileCache  = "FileCache"
)

// The values of DeletionPolicy.
const (
	Delete   = "Delete"
	Retain   = "Retain"
	Snapshot = "Snapshot"
)

// SharedStorage is a file system that all nodes mount. The settings of its StorageType are never nil,
// and all the others are.
type SharedStorage struct {
	Section
	MountDir    string             `required:"true" format:"path" update:"shared-storage"`
	Name        string             `required:"true"`
	StorageType string             `required:"true" oneof:"Ebs Efs FsxLustre FsxOpenZfs FsxOntap FileCache" replaces:"true"`
	EBS         *EBSSettings       `key:"EbsSettings" update:"ignored *=unsupported"`
	EFS         *EFSSettings       `key:"EfsSettings" update:"ignored *=unsupported"`
	Lustre      *LustreSettings    `key:"FsxLustreSettings" update:"ignored *=unsupported"`
	OpenZFS     *FSxVolumeSettings `key:"FsxOpenZfsSettings"`
	ONTAP       *FSxVolumeSettings `key:"FsxOntapSettings"`
	FileCache   *FileCacheSettings `key:"FileCacheSettings"`
}

// EBSSettings is a volume, or a RAID array of them, that the head node exports.
type EBSSettings struct {
	Section
	VolumeType     string `default:"gp3" oneof:"standard io1 io2 gp2 st1 sc1 gp3"`
	IOPS           *int   `key:"Iops" update:"supported"`
	Size           int    `default:"40"`
	KMSKeyID       string `key:"KmsKeyId" replaces:"true"`
	Throughput     *int   `update:"supported"`
	Encrypted      bool   `default:"true" replaces:"true"`
	SnapshotID     string `key:"SnapshotId" format:"snapshot" replaces:"true"`
	VolumeID       string `key:"VolumeId" format:"volume" replaces:"true"`
	RAID           *RAID  `key:"Raid" replaces:"true"`
	DeletionPolicy string `oneof:"Delete Retain Snapshot" update:"supported"`
}

// RAID joins several volumes into one array.
type RAID struct {
	Section
	Type            int `required:"true" oneof:"0 1"`
	NumberOfVolumes int `default:"2" min:"2" max:"5"`
}

// EFSSettings is an Elastic File System.
type EFSSettings struct {
	Section
	Encrypted             bool   `default:"false" replaces:"true"`
	KMSKeyID              string `key:"KmsKeyId" replaces:"true"`
	PerformanceMode       string `default:"generalPurpose" oneof:"generalPurpose maxIO" replaces:"true"`
	ThroughputMode        string `default:"bursting" oneof:"bursting provisioned" update:"supported"`
	ProvisionedThroughput *int   `min:"1" max:"1024" update:"supported"`
	FileSystemID          string `key:"FileSystemId" format:"efs" replaces:"true"`
	DeletionPolicy        string `oneof:"Delete Retain" update:"supported"`
	AccessPointID         string `key:"AccessPointId" format:"access-point"`
	EncryptionInTransit   bool   `default:"false"`
	IAMAuthorization      bool   `key:"IamAuthorization" default:"false"`
}

// ExistingID returns the id of the volume, file system or cache that the user brings, or "".
func (s *SharedStorage) ExistingID() string {
	switch s.StorageType {
	case EBS:
		if s.EBS.RAID != nil {
			return "" // The stack makes an array's volumes whatever VolumeId says.
		}
		return s.EBS.VolumeID
	case EFS:
		return s.EFS.FileSystemID
	case FSxLustre:
		return s.Lustre.FileSystemID
	case FSxOpenZFS:
		return s.OpenZFS.VolumeID
	case FSxONTAP:
		return s.ONTAP.VolumeID
	default:
		return s.FileCache.FileCacheID
	}
}

// Managed reports whether the cluster creates the storage.
func (s *SharedStorage) Managed() bool { return s.ExistingID() == "" }

// DeletionPolicy returns what becomes of managed storage when it leaves the cluster.
func (s *SharedStorage) DeletionPolicy() string {
	switch s.StorageType {
	case EBS:
		if s.EBS.RAID != nil {
			return cmp.Or(s.EBS.DeletionPolicy, Delete)
		}
		return s.EBS.DeletionPolicy
	case EFS:
		return s.EFS.DeletionPolicy
	case FSxLustre:
		return s.Lustre.DeletionPolicy
	default:
		return ""
	}
}
