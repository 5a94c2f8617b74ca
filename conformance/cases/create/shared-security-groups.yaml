# Managed storage for nodes of all kinds that share security groups.
Image:
  Os: alinux2023
HeadNode:
  InstanceType: c5.xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
    SecurityGroups: [sg-0a1b2c3d4e5f60001]
  Ssh:
    KeyName: operators
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
        SecurityGroups: [sg-0a1b2c3d4e5f60001]
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
    - Name: other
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
        SecurityGroups: [sg-0a1b2c3d4e5f60001, sg-0a1b2c3d4e5f60002]
    - Name: more
      InstanceType: t3.large
      Count: 1
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
        SecurityGroups: [sg-0a1b2c3d4e5f60002, sg-0a1b2c3d4e5f60003]
SharedStorage:
  - {Name: files, MountDir: /files, StorageType: Efs}
  - {Name: fast, MountDir: /fast, StorageType: FsxLustre, FsxLustreSettings: {StorageCapacity: 1200}}
  - {Name: array, MountDir: /array, StorageType: Ebs, EbsSettings: {VolumeId: vol-0a1b2c3d4e5f60001, Raid: {Type: 1}}}
