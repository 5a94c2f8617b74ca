# Login nodes with no log group, long backups, and more time for EC2 to list a new instance.
# since: 3.16.0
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
        - {Name: small, InstanceType: c5.xlarge}
LoginNodes:
  Pools:
    - Name: shells
      InstanceType: t3.large
      Count: 1
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
Monitoring:
  Logs:
    CloudWatch: {Enabled: false}
SharedStorage:
  - Name: fast
    MountDir: /fast
    StorageType: FsxLustre
    FsxLustreSettings: {StorageCapacity: 1200, DeploymentType: PERSISTENT_2, PerUnitStorageThroughput: 125, AutomaticBackupRetentionDays: 90}
DevSettings:
  Timeouts:
    ComputeInstanceInfoTimeout: 240
