# The Cookbook section comes, with an attribute that can be updated.
# Needs: nothing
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
DevSettings: {ComputeStartupTimeMetricEnabled: false}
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
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
DevSettings:
  ComputeStartupTimeMetricEnabled: false
  Cookbook: {ExtraChefAttributes: '{"cluster": {"slurm": {"reconfigure_timeout": 600}}}'}
