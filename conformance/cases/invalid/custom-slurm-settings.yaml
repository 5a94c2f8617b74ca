# Custom settings replace those of the cluster.
# Trips: CustomSlurmSettingsValidator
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
  SlurmSettings:
    CustomSlurmSettings:
      - MinJobAge: 60
      - suspendtime: 60
  SlurmQueues:
    - Name: batch
      Networking:
        SubnetIds:
          - subnet-0000000a
      ComputeResources:
        - Name: cpu
          InstanceType: c5.xlarge
          CustomSlurmSettings:
            Weight: 5
      CustomSlurmSettings:
        MaxTime: 60
        State: DOWN
