# DRAIN does not cover a setting outside the queues.
# Needs: StoppedFleet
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
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a], PlacementGroup: {Enabled: true}}
      ComputeResources:
        - {Name: small, InstanceType: c5n.18xlarge, Efa: {Enabled: true}}
DevSettings: {EfaInterfaceType: efa-only}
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
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a], PlacementGroup: {Enabled: true}}
      ComputeResources:
        - {Name: small, InstanceType: c5n.18xlarge, Efa: {Enabled: true}}
DevSettings: {EfaInterfaceType: efa}
