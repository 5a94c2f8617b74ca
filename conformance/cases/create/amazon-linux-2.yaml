# The system and the setting that went with AWS Batch.
# until: 3.16.0
Image:
  Os: alinux2
HeadNode:
  InstanceType: c5.xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
  Ssh:
    KeyName: operators
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
DevSettings:
  AwsBatchCliPackage: s3://lab-scripts/batch-cli.tgz
