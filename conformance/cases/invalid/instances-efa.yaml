# One of the flexible types lacks EFA.
# Trips: InstancesEFAValidator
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
          Instances:
            - InstanceType: c5n.18xlarge
            - InstanceType: c5.18xlarge
          Efa:
            Enabled: true
          Networking:
            PlacementGroup:
              Enabled: false
