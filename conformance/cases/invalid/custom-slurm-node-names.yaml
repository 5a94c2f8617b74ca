# A custom node is named like the cluster's.
# Trips: CustomSlurmNodeNamesValidator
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
      - NodeName: lab-st-1
        CPUs: 4
  SlurmQueues:
    - Name: batch
      Networking:
        SubnetIds:
          - subnet-0000000a
      ComputeResources:
        - Name: cpu
          InstanceType: c5.xlarge
