# A scratch file system is put on HDD.
# Trips: FsxStorageTypeOptionsValidator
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
    StorageType: FsxLustre
    FsxLustreSettings:
      StorageCapacity: 1200
      StorageType: HDD
