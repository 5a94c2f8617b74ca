Image:
  Os: alinux2023
HeadNode:
  InstanceType: m6i.large
  Networking:
    SubnetId: subnet-0000000a
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking:
        SubnetIds: [subnet-0000000a]
      ComputeResources:
        - Name: general
          InstanceType: m6i.4xlarge
