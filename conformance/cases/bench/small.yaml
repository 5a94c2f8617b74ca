# What `make bench` creates, as it is and with its queue fifty times.
Region: us-east-1
Image:
  Os: alinux2023
HeadNode:
  InstanceType: m6i.large
  Networking:
    SubnetId: subnet-0123456789abcdef0
  Ssh:
    KeyName: admin
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: batch
      Networking:
        SubnetIds: [subnet-0123456789abcdef0]
      ComputeResources:
        - Name: c6i
          InstanceType: c6i.2xlarge
          MaxCount: 20
