# EFA takes a second interface, which rules a public address out.
# Trips: MultiNetworkInterfacesInstancesValidator
# since: 3.16.0
Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.xlarge
  Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a}
  Ssh: {KeyName: operators}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a], AssignPublicIp: true, PlacementGroup: {Enabled: true}}
      ComputeResources:
        - {Name: small, InstanceType: c5n.18xlarge, Efa: {Enabled: true}}
