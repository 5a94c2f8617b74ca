# Security groups and the allowed addresses change in place.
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
---
Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.xlarge
  Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a, AdditionalSecurityGroups: [sg-0a1b2c3d4e5f60001]}
  Ssh: {KeyName: operators, AllowedIps: 192.0.2.0/24}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a], AdditionalSecurityGroups: [sg-0a1b2c3d4e5f60002]}
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
