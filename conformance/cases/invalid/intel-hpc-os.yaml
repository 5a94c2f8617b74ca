# Intel's platform is switched on.
# Trips: IntelHpcOsValidator, IntelHpcArchitectureValidator
Image:
  Os: alinux2023
HeadNode:
  InstanceType: m6g.xlarge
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
          InstanceType: c6g.xlarge
AdditionalPackages:
  IntelSoftware:
    IntelHpcPlatform: true
