a new Lustre file system:
  lustre: {StorageCapacity: 4800}
  offline: [&policy INFO DeletionPolicyValidator Storage]
Lustre has no size:
  lustre: {}
  offline: [ERROR FsxStorageCapacityValidator Lustre.StorageCapacity, *policy]
Lustre has a size that FSx does not sell:
  lustre: {StorageCapacity: 3600}
  offline: [ERROR FsxStorageCapacityValidator Lustre.StorageCapacity, *policy]
the same size for SCRATCH_1:
  lustre: {StorageCapacity: 3600, DeploymentType: SCRATCH_1}
  offline: [*policy]
a size that HDD does not come in:
  lustre: {StorageCapacity: 2400, DeploymentType: PERSISTENT_1, StorageType: HDD, PerUnitStorageThroughput: 40, DriveCacheType: READ}
  offline: [ERROR FsxStorageCapacityValidator Lustre.StorageCapacity, *policy]
a scratch file system is put on HDD:
  lustre: {StorageCapacity: 1200, StorageType: HDD}
  offline:
    - ERROR FsxStorageTypeOptionsValidator Lustre.StorageType
    - ERROR FsxStorageTypeOptionsValidator Lustre.PerUnitStorageThroughput
    - *policy
SSD with a drive cache and the speed of another generation:
  lustre: {StorageCapacity: 1200, DeploymentType: PERSISTENT_2, PerUnitStorageThroughput: 50, DriveCacheType: READ}
  offline:
    - ERROR FsxStorageTypeOptionsValidator Lustre.DriveCacheType
    - ERROR FsxStorageTypeOptionsValidator Lustre.PerUnitStorageThroughput
    - *policy
a persistent file system has no speed:
  lustre: {StorageCapacity: 1200, DeploymentType: PERSISTENT_2}
  offline: [ERROR FsxPersistentOptionsValidator Lustre.PerUnitStorageThroughput, *policy]
a scratch file system with a speed:
  lustre: {StorageCapacity: 1200, PerUnitStorageThroughput: 125}
  offline:
    - ERROR FsxStorageTypeOptionsValidator Lustre.PerUnitStorageThroughput
    - ERROR FsxPersistentOptionsValidator Lustre.PerUnitStorageThroughput
    - *policy
a scratch file system is backed up:
  lustre: {StorageCapacity: 1200, AutomaticBackupRetentionDays: 7}
  offline: [ERROR FsxBackupOptionsValidator Lustre.AutomaticBackupRetentionDays, *policy]
backup settings without backups:
  lustre: {StorageCapacity: 1200, AutomaticBackupRetentionDays: 0, CopyTagsToBackups: false, DailyAutomaticBackupStartTime: "03:30"}
  offline:
    - ERROR FsxBackupOptionsValidator Lustre.DailyAutomaticBackupStartTime
    - ERROR FsxBackupOptionsValidator Lustre.CopyTagsToBackups
    - *policy
backups of a file system that is linked to S3:
  lustre: {StorageCapacity: 1200, DeploymentType: PERSISTENT_1, PerUnitStorageThroughput: 50, AutomaticBackupRetentionDays: 7, ImportPath: "s3://near"}
  offline: [ERROR FsxBackupOptionsValidator Lustre.AutomaticBackupRetentionDays, *policy]
the backup does not exist:
  lustre: {BackupId: backup-ffffffff}
  offline: [*policy]
  online: [ERROR FsxBackupIdValidator Lustre.BackupId]
a chunk size is given without an import:
  lustre: {StorageCapacity: 1200, ImportedFileChunkSize: 1024}
  offline: [ERROR FsxS3Validator Lustre.ImportedFileChunkSize, *policy]
an import is given beside associations:
  lustre:
    StorageCapacity: 1200
    ImportPath: s3://near
    DataRepositoryAssociations: [{Name: raw, FileSystemPath: /raw, DataRepositoryPath: "s3://near/raw"}]
  offline: [ERROR FsxDraValidator Lustre.ImportPath, *policy]
the import's bucket does not exist:
  lustre: {StorageCapacity: 1200, ImportPath: "s3://nowhere/data"}
  offline: [*policy]
  online: [ERROR S3BucketUriValidator Lustre.ImportPath]
an import that is not from S3:
  lustre: {StorageCapacity: 1200, ImportPath: near/data}
  offline: [ERROR S3BucketUriValidator Lustre.ImportPath, *policy]
an import from another region:
  lustre: {StorageCapacity: 1200, ImportPath: "s3://far"}
  offline: [*policy]
an automatic import from another region:
  lustre: {StorageCapacity: 1200, ImportPath: "s3://far", AutoImportPolicy: NEW}
  offline: [*policy]
  online: [ERROR FsxAutoImportValidator Lustre.ImportPath]
a new file system serves two subnets:
  types: [c5.xlarge]
  queue: {Networking: {SubnetIds: [subnet-0000000a, subnet-0000000b]}}
  lustre: {StorageCapacity: 1200}
  offline: [ERROR ManagedFsxMultiAzValidator Storage, *policy]
  online: [&away INFO MultiAzRootVolumeValidator HeadNode.Networking.SubnetId]

a queue in another zone than the file system:
  queue: {Networking: {SubnetIds: [subnet-0000000b]}}
  lustre: &existing {FileSystemId: fs-0123456789abcdef0}
  online: [*away, INFO UnmanagedFsxMultiAzValidator Lustre.FileSystemId]
a file system that does not exist:
  lustre: *existing
  missing: [fs-0123456789abcdef0]
  online: [&unfit ERROR ExistingFsxNetworkingValidator Lustre.FileSystemId]
a file system in another VPC:
  lustre: *existing
  aws: {DescribeFileSystems: {FileSystems: [{<<: *existing, FileSystemType: LUSTRE, VpcId: vpc-2}]}}
  online: [*unfit]
a file system that is open to two ranges, which cover the subnet together:
  lustre: *existing
  aws:
    DescribeSecurityGroups:
      SecurityGroupInfo:
        - &group
          GroupId: sg-0123456789abcdef0
          IpPermissions: [{IpProtocol: tcp, FromPort: 988, ToPort: 1023, IpRanges: [{CidrIp: 10.0.0.0/21}, {CidrIp: 10.0.8.0/21}]}]
          IpPermissionsEgress: [{IpProtocol: "-1", PrefixListIds: [{PrefixListId: pl-1}]}]
a file system that lets nothing out:
  lustre: *existing
  aws: {DescribeSecurityGroups: {SecurityGroupInfo: [{<<: *group, IpPermissionsEgress: []}]}}
  online: [*unfit]
OpenZFS that lets nothing out:
  storage: &zfs {StorageType: FsxOpenZfs, FsxOpenZfsSettings: {VolumeId: fsvol-0a1b2c3d4e5f60001}}
  aws:
    DescribeFileSystems: &zfsSystem
      FileSystems: [{<<: *existing, FileSystemType: OPENZFS, VpcId: vpc-0123456789abcdef0, NetworkInterfaceIds: [eni-1]}]
    DescribeSecurityGroups:
      SecurityGroupInfo:
        - GroupId: sg-0123456789abcdef0
          IpPermissions: [&tcp {IpProtocol: tcp, FromPort: 111, ToPort: 20003, IpRanges: [{CidrIp: 10.0.0.0/16}]}, {<<: *tcp, IpProtocol: udp}]
OpenZFS that is closed to UDP:
  storage: *zfs
  aws:
    DescribeFileSystems: *zfsSystem
    DescribeSecurityGroups: {SecurityGroupInfo: [{GroupId: sg-0123456789abcdef0, IpPermissions: [*tcp]}]}
  online: [ERROR ExistingFsxNetworkingValidator Storage.FsxOpenZfsSettings.VolumeId]
