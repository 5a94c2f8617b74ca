# A cache in an isolated region.
# Trips: FeatureRegionValidator
Region: us-iso-east-1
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
    StorageType: FileCache
    FileCacheSettings:
      FileCacheId: fc-0a1b2c3d
