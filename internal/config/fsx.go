package config

// LustreSettings is an FSx for Lustre file system.
type LustreSettings struct {
	Section
	StorageCapacity               *int
	DeploymentType                string `oneof:"SCRATCH_1 SCRATCH_2 PERSISTENT_1 PERSISTENT_2" default:"SCRATCH_2" replaces:"true"`
	ImportedFileChunkSize         *int   `min:"1" max:"512000" replaces:"true"`
	ExportPath                    string `replaces:"true"`
	ImportPath                    string `replaces:"true"`
	WeeklyMaintenanceStartTime    string `format:"weekly-time" update:"supported"`
	AutomaticBackupRetentionDays  *int   `min:"0" max:"35" update:"supported"`
	CopyTagsToBackups             *bool  `replaces:"true"`
	DailyAutomaticBackupStartTime string `format:"daily-time" update:"supported"`
	PerUnitStorageThroughput      *int
	BackupID                      string                      `key:"BackupId" format:"backup" replaces:"true"`
	KMSKeyID                      string                      `key:"KmsKeyId" replaces:"true"`
	FileSystemID                  string                      `key:"FileSystemId" format:"fsx" replaces:"true"`
	AutoImportPolicy              string                      `oneof:"NEW NEW_CHANGED NEW_CHANGED_DELETED"`
	DriveCacheType                string                      `oneof:"READ" replaces:"true"`
	DataCompressionType           string                      `oneof:"LZ4" update:"supported"`
	StorageType                   string                      `oneof:"HDD SSD" replaces:"true"`
	DeletionPolicy                string                      `oneof:"Delete Retain" update:"supported"`
	DataRepositoryAssociations    []DataRepositoryAssociation `by:"Name" update:"supported *=unsupported"`
}

// DataRepositoryAssociation links a directory of a Lustre file system to S3.
type DataRepositoryAssociation struct {
	Section
	Name                        string   `required:"true"`
	BatchImportMetaDataOnCreate bool     `default:"false"`
	DataRepositoryPath          string   `required:"true"`
	FileSystemPath              string   `required:"true" format:"line" max:"4096"`
	ImportedFileChunkSize       int      `default:"1024" min:"1" max:"512000" update:"supported"`
	AutoExportPolicy            []string `oneof:"NEW CHANGED DELETED" max:"3" update:"supported"`
	AutoImportPolicy            []string `oneof:"NEW CHANGED DELETED" max:"3" update:"supported"`
}

// FSxVolumeSettings is an existing volume of FSx for OpenZFS or for NetApp ONTAP.
type FSxVolumeSettings struct {
	Section
	VolumeID string `key:"VolumeId" required:"true" format:"fsx-volume"`
}

// FileCacheSettings is an existing Amazon File Cache.
type FileCacheSettings struct {
	Section
	FileCacheID string `key:"FileCacheId" required:"true" format:"file-cache"`
}
