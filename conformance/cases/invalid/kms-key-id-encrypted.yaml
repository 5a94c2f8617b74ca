# Unencrypted storage has a KMS key that does not exist.
# Trips: KmsKeyIdEncryptedValidator, KmsKeyValidator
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
    StorageType: Efs
    EfsSettings:
      KmsKeyId: ffffffff-0000-0000-0000-000000000000
