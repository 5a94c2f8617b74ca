# EFS settings are given for a head node that shares from EBS.
# Trips: SharedStorageEfsSettingsValidator
Image:
  Os: alinux2023
HeadNode:
  InstanceType: m5.xlarge
  Networking:
    SubnetId: subnet-0000000a
  Ssh:
    KeyName: operators
  SharedStorageEfsSettings:
    Encrypted: true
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
