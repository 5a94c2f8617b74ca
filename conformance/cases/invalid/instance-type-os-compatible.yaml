# B300 does not run Amazon Linux 2.
# Trips: InstanceTypeOSCompatibleValidator
# since: 3.15.0
# until: 3.16.0
Image: {Os: alinux2}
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
        - {Name: small, InstanceType: p6-b300.48xlarge}
