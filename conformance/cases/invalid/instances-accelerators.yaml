# Only one of the flexible types has a GPU.
# Trips: InstancesAcceleratorsValidator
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
          Instances:
            - InstanceType: m5.xlarge
            - InstanceType: g4dn.xlarge
