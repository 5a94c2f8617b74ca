# No security group of an EFA queue names itself.
# Trips: EfaSecurityGroupValidator
Image:
  Os: alinux2023
HeadNode:
  InstanceType: m5.xlarge
  Networking:
    SubnetId: subnet-0000000a
    SecurityGroups:
      - sg-0a1b2c3d
  Ssh:
    KeyName: operators
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: batch
      Networking:
        SubnetIds:
          - subnet-0000000a
        SecurityGroups:
          - sg-0a1b2c3d
      ComputeResources:
        - Name: cpu
          InstanceType: c5n.18xlarge
          Efa:
            Enabled: true
          Networking:
            PlacementGroup:
              Enabled: true
