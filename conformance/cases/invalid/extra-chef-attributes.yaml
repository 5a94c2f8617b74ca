# A Chef switch is neither true nor false.
# Trips: ExtraChefAttributesValidator
# since: 3.14.1
# until: 3.16.0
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
          InstanceType: c5.xlarge
DevSettings:
  Cookbook:
    ExtraChefAttributes: '{"cluster": {"in_place_update_on_fleet_enabled": "no"}}'
