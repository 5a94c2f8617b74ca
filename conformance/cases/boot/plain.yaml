Image: {Os: alinux2023}
HeadNode:
  InstanceType: m5.large
  Networking: {SubnetId: subnet-0a0a0a0a}
LoginNodes:
  Pools:
    - {Name: front, InstanceType: m5.large, Count: 1, Networking: {SubnetIds: [subnet-0a0a0a0a]}}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: batch
      Networking: {SubnetIds: [subnet-0a0a0a0a]}
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
