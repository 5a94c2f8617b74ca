# A queue's tags can change in every release.
# Needs: nothing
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
      Tags: [{Key: team, Value: physics}]
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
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
      Tags: [{Key: team, Value: biology}]
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
