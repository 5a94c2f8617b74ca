# Storage that the cluster creates: volumes, an array, EFS, and Lustre linked to S3.
Image:
  Os: rhel8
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
  - {Name: plain, MountDir: /plain, StorageType: Ebs}
  - Name: restored
    MountDir: /restored
    StorageType: Ebs
    EbsSettings:
      VolumeType: gp3
      Size: 500
      Iops: 6000
      Throughput: 400
      Encrypted: true
      KmsKeyId: 11111111-2222-3333-4444-555555555555
      SnapshotId: snap-0a1b2c3d4e5f60001
      DeletionPolicy: Snapshot
  - Name: striped
    MountDir: /striped
    StorageType: Ebs
    EbsSettings:
      VolumeType: io2
      Raid: {Type: 0, NumberOfVolumes: 3}
  - Name: homes
    MountDir: /home
    StorageType: Efs
    EfsSettings:
      Encrypted: true
      KmsKeyId: 11111111-2222-3333-4444-555555555555
      PerformanceMode: maxIO
      ThroughputMode: provisioned
      ProvisionedThroughput: 256
      DeletionPolicy: Retain
  - Name: fast
    MountDir: /fast
    StorageType: FsxLustre
    FsxLustreSettings:
      StorageCapacity: 2400
      DeploymentType: PERSISTENT_2
      PerUnitStorageThroughput: 250
      DataCompressionType: LZ4
      WeeklyMaintenanceStartTime: "6:22:30"
      DeletionPolicy: Retain
      DataRepositoryAssociations:
        - Name: inputs
          DataRepositoryPath: s3://lab-data/inputs
          FileSystemPath: /inputs
          BatchImportMetaDataOnCreate: true
          ImportedFileChunkSize: 2048
          AutoImportPolicy: [NEW, CHANGED]
        - Name: results
          DataRepositoryPath: s3://lab-data/results
          FileSystemPath: /results
          AutoExportPolicy: [NEW, CHANGED, DELETED]
