# Capacity reservations by id and by group, on queues and on compute resources, and a capacity block.
Image:
  Os: alinux2023
HeadNode:
  InstanceType: c5.xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
  Ssh:
    KeyName: operators
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: by-id
      CapacityReservationTarget:
        CapacityReservationId: cr-0a1b2c3d4e5f60001
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      ComputeResources:
        - Name: inherits
          InstanceType: c5.xlarge
        - Name: untyped
          CapacityReservationTarget:
            CapacityReservationId: cr-0a1b2c3d4e5f60002
        - Name: grouped
          InstanceType: c5.xlarge
          CapacityReservationTarget:
            CapacityReservationResourceGroupArn: arn:aws:resource-groups:us-east-1:123456789012:group/night
    - Name: by-group
      AllocationStrategy: prioritized
      CapacityReservationTarget:
        CapacityReservationResourceGroupArn: arn:aws:resource-groups:us-east-1:123456789012:group/day
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      ComputeResources:
        - Name: flexible
          Instances:
            - InstanceType: c5.xlarge
    - Name: block
      CapacityType: CAPACITY_BLOCK
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      ComputeResources:
        - Name: booked
          InstanceType: c5.xlarge
          MinCount: 2
          MaxCount: 2
          CapacityReservationTarget:
            CapacityReservationId: cr-0a1b2c3d4e5f60003
