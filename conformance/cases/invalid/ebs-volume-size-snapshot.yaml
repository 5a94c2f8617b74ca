# A volume is smaller than its snapshot.
# Trips: EbsVolumeSizeSnapshotValidator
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
  - Name: data
    MountDir: /data
    StorageType: Ebs
    EbsSettings:
      SnapshotId: snap-0a1b2c3d
      Size: 34
      DeletionPolicy: Snapshot
