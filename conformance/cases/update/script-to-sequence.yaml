# A queue's script becomes a sequence.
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
      CustomActions:
        OnNodeStart: {Script: "s3://lab-scripts/start.sh", Args: [first-secret]}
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
      CustomActions:
        OnNodeStart:
          Sequence: [{Script: "s3://lab-scripts/start.sh", Args: [second-secret]}]
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
