# DRAIN replaces the nodes for another version.
# Needs: nothing
# since: 3.15.0
Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.xlarge
  Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a}
  Ssh: {KeyName: operators}
Scheduling:
  Scheduler: slurm
  SlurmSettings: {QueueUpdateStrategy: DRAIN}
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge, LaunchTemplateOverrides: {LaunchTemplateId: lt-0a1c2c3d4e5f60001, Version: 1}}
---
Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.xlarge
  Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a}
  Ssh: {KeyName: operators}
Scheduling:
  Scheduler: slurm
  SlurmSettings: {QueueUpdateStrategy: DRAIN}
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge, LaunchTemplateOverrides: {LaunchTemplateId: lt-0a1c2c3d4e5f60001, Version: 2}}
