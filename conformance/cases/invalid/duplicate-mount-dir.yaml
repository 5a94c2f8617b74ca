# Two file systems share a directory.
# Trips: DuplicateMountDirValidator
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
SharedStorage:
  - StorageType: Efs
    EfsSettings:
      FileSystemId: fs-0a1b2c3d
    Name: one
    MountDir: /data
  - StorageType: Ebs
    EbsSettings:
      VolumeId: vol-0a1b2c3d
    Name: two
    MountDir: /data
