# A placement group has both Id and Name.
# Trips: PlacementGroupNamingValidator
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
        PlacementGroup:
          Id: near
          Name: near
      ComputeResources:
        - Name: cpu
          InstanceType: c5.xlarge
