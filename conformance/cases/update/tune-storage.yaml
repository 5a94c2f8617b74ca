# Throughput, compression, a deletion policy and a link to S3 change in place.
# Needs: nothing
Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.xlarge
  Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a}
  Ssh: {KeyName: operators}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
SharedStorage:
  - {Name: data, MountDir: /data, StorageType: Ebs, EbsSettings: {Iops: 3000}}
  - {Name: fast, MountDir: /fast, StorageType: FsxLustre, FsxLustreSettings: {StorageCapacity: 1200, DeploymentType: PERSISTENT_2, PerUnitStorageThroughput: 125}}
---
Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.xlarge
  Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a}
  Ssh: {KeyName: operators}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
SharedStorage:
  - {Name: data, MountDir: /data, StorageType: Ebs, EbsSettings: {Iops: 4000, Throughput: 250, DeletionPolicy: Retain}}
  - Name: fast
    MountDir: /fast
    StorageType: FsxLustre
    FsxLustreSettings:
      StorageCapacity: 1200
      DeploymentType: PERSISTENT_2
      PerUnitStorageThroughput: 125
      DataCompressionType: LZ4
      DataRepositoryAssociations: [{Name: inputs, DataRepositoryPath: "s3://lab-data/inputs", FileSystemPath: /inputs}]
