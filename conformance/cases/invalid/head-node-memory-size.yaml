# The head node is too small for the fleet.
# Trips: HeadNodeMemorySizeValidator
Image:
  Os: alinux2023
HeadNode:
  InstanceType: t3.small
  Networking:
    SubnetId: subnet-0000000a
  Ssh:
    KeyName: operators
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: batch
      Networking:
        SubnetIds:
          - subnet-0000000a
      ComputeResources:
        - Name: cpu
          InstanceType: c5.xlarge
          MaxCount: 36
