# A pool with a key pair of its own.
# until: 3.15.0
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
        - {Name: small, InstanceType: c5.xlarge}
LoginNodes:
  Pools:
    - Name: shells
      InstanceType: t3.large
      Count: 1
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      Ssh:
        KeyName: students
