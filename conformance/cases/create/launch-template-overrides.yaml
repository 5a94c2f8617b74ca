# Network interfaces, and more, from the user's launch templates, and an AMI found by the start of its name.
# since: 3.15.0
Image:
  Os: alinux2023
HeadNode:
  InstanceType: c5.xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
  Ssh:
    KeyName: operators
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      ComputeResources:
        - Name: own-interfaces
          InstanceType: c5n.18xlarge
          Efa: {Enabled: true}
          LaunchTemplateOverrides: {LaunchTemplateId: lt-0a1b2c3d4e5f60001, Version: 2}
        - Name: own-type
          Instances: [{InstanceType: c5.large}]
          LaunchTemplateOverrides: {LaunchTemplateId: lt-0a1b2c3d4e5f60bad, Version: 1}
DevSettings:
  AmiSearchFilters:
    NamePrefix: nightly-
