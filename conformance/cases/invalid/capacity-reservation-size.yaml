# Two compute resources outgrow their reservation.
# Trips: CapacityReservationSizeValidator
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
        - Name: one
          InstanceType: c5.xlarge
          MaxCount: 6
        - Name: two
          InstanceType: c5.xlarge
          MaxCount: 5
      CapacityReservationTarget:
        CapacityReservationId: cr-0a1b2c3d
