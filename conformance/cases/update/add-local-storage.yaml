# From 3.15 the head node's LocalStorage cannot come, even with only its defaults.
# Needs: Unsupported
# since: 3.15.0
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
---
Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.xlarge
  Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a}
  Ssh: {KeyName: operators}
  LocalStorage: {RootVolume: {Encrypted: true}}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
