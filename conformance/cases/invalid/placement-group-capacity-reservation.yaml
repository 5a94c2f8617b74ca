# The reservation is for another type.
# Trips: PlacementGroupCapacityReservationValidator, CapacityReservationValidator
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
          InstanceType: m5.xlarge
          CapacityReservationTarget:
            CapacityReservationId: cr-0a1b2c3d
