# Subnets are fixed while there is a managed Lustre file system.
# Needs: Unsupported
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
        - {Name: small, Instances: [{InstanceType: c5.xlarge}]}
SharedStorage:
  - {Name: fast, MountDir: /fast, StorageType: FsxLustre, FsxLustreSettings: {StorageCapacity: 1200}}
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
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a, subnet-0a1b2c3d4e5f6000b]}
      ComputeResources:
        - {Name: small, Instances: [{InstanceType: c5.xlarge}]}
SharedStorage:
  - {Name: fast, MountDir: /fast, StorageType: FsxLustre, FsxLustreSettings: {StorageCapacity: 1200}}
