# Nodes with several network cards ask for a public address.
# Trips: MultiNetworkInterfacesInstancesValidator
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
        AssignPublicIp: true
      ComputeResources:
        - Name: cpu
          InstanceType: p4d.24xlarge
