# There are eleven login pools.
# Trips: MaxCountValidator
Image:
  Os: alinux2023
HeadNode:
  InstanceType: m5.xlarge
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
LoginNodes:
  Pools:
    - Name: a
      InstanceType: m5.large
      Count: 1
      Networking:
        SubnetIds:
          - subnet-0000000a
    - Name: b
      InstanceType: m5.large
      Count: 1
      Networking:
        SubnetIds:
          - subnet-0000000a
    - Name: c
      InstanceType: m5.large
      Count: 1
      Networking:
        SubnetIds:
          - subnet-0000000a
    - Name: d
      InstanceType: m5.large
      Count: 1
      Networking:
        SubnetIds:
          - subnet-0000000a
    - Name: e
      InstanceType: m5.large
      Count: 1
      Networking:
        SubnetIds:
          - subnet-0000000a
    - Name: f
      InstanceType: m5.large
      Count: 1
      Networking:
        SubnetIds:
          - subnet-0000000a
    - Name: g
      InstanceType: m5.large
      Count: 1
      Networking:
        SubnetIds:
          - subnet-0000000a
    - Name: h
      InstanceType: m5.large
      Count: 1
      Networking:
        SubnetIds:
          - subnet-0000000a
    - Name: i
      InstanceType: m5.large
      Count: 1
      Networking:
        SubnetIds:
          - subnet-0000000a
    - Name: j
      InstanceType: m5.large
      Count: 1
      Networking:
        SubnetIds:
          - subnet-0000000a
    - Name: k
      InstanceType: m5.large
      Count: 1
      Networking:
        SubnetIds:
          - subnet-0000000a
