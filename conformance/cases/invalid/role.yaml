# The roles do not exist.
# Trips: RoleValidator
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
      Iam:
        InstanceRole: arn:aws:iam::123456789012:role/hpc/ffffffff-nodes
Iam:
  Roles:
    LambdaFunctionsRole: arn:aws:iam::123456789012:role/ffffffff-functions
