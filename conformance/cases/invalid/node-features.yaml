# 3.14.0 writes the nodes' features itself.
# Trips: CustomSlurmSettingsValidator
# until: 3.14.1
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
        - {Name: small, InstanceType: c5.xlarge, CustomSlurmSettings: {Features: fast}}
