# EFA spans zones.
# Trips: EfaMultiAzValidator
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
          - subnet-0000000b
      ComputeResources:
        - Name: cpu
          Instances:
            - InstanceType: c5n.18xlarge
          Efa:
            Enabled: true
