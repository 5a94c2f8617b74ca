# The volume is in another zone than the head node.
# Trips: MultiAzEbsVolumeValidator
Image:
  Os: alinux2023
HeadNode:
  InstanceType: m5.xlarge
  Networking:
    SubnetId: subnet-0000000b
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
SharedStorage:
  - Name: data
    MountDir: /data
    StorageType: Ebs
    EbsSettings:
      VolumeId: vol-0a1b2c3d
