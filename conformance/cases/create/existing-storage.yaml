# Every kind of storage that the user brings, beside a Lustre file system made from a backup.
Image:
  Os: alinux2023
HeadNode:
  InstanceType: c5.xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
  Ssh:
    KeyName: operators
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      ComputeResources:
        - Name: small
          InstanceType: c5.xlarge
SharedStorage:
  - Name: disk
    MountDir: /disk
    StorageType: Ebs
    EbsSettings: {VolumeId: vol-0a1b2c3d4e5f60001}
  - Name: apps
    MountDir: apps
    StorageType: Efs
    EfsSettings:
      FileSystemId: fs-0a1b2c3d4e5f60001
      AccessPointId: fsap-0a1b2c3d4e5f60001
      EncryptionInTransit: true
      IamAuthorization: true
  - Name: project
    MountDir: /mnt/project
    StorageType: FsxLustre
    FsxLustreSettings: {FileSystemId: fs-0a1b2c3d4e5f60002}
  - Name: recovered
    MountDir: /mnt/recovered
    StorageType: FsxLustre
    FsxLustreSettings: {BackupId: backup-0a1b2c3d4e5f60001}
  - Name: zfs
    MountDir: /mnt/zfs
    StorageType: FsxOpenZfs
    FsxOpenZfsSettings: {VolumeId: fsvol-0a1b2c3d4e5f60001}
  - Name: ontap
    MountDir: /mnt/ontap
    StorageType: FsxOntap
    FsxOntapSettings: {VolumeId: fsvol-0a1b2c3d4e5f60002}
  - Name: cache
    MountDir: /mnt/cache
    StorageType: FileCache
    FileCacheSettings: {FileCacheId: fc-0a1b2c3d4e5f60001}
