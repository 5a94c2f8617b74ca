# A burstable type is put in a placement group.
# Trips: InstanceTypePlacementGroupValidator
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
          InstanceType: t3.large
          Networking:
            PlacementGroup:
              Enabled: true
