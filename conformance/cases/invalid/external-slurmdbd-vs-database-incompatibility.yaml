# Accounting is set up twice, and without a munge key.
# Trips: ExternalSlurmdbdVsDatabaseIncompatibility, ExternalSlurmdbdRequiresCustomMungeKey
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
  SlurmSettings:
    Database:
      Uri: db.example:3306
      UserName: slurm
      PasswordSecretArn: arn:aws:secretsmanager:us-east-1:123456789012:secret:db
    ExternalSlurmdbd:
      Host: dbd.example
  SlurmQueues:
    - Name: batch
      Networking:
        SubnetIds:
          - subnet-0000000a
      ComputeResources:
        - Name: cpu
          InstanceType: c5.xlarge
