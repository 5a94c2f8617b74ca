# The key pair does not exist.
# Trips: KeyPairValidator
Image:
  Os: alinux2023
HeadNode:
  InstanceType: m5.xlarge
  Networking:
    SubnetId: subnet-0000000a
  Ssh:
    KeyName: ffffffff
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
