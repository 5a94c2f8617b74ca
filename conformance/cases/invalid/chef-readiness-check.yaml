# One switch is no boolean, and the other is risky.
# Trips: ExtraChefAttributesValidator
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
DevSettings:
  Cookbook:
    ExtraChefAttributes: '{"cluster": {"cluster_readiness_check_enabled": "maybe", "cluster_readiness_check_ignore_failure": true}}'
