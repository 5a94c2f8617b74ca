# Only one of the types has EFA, and they differ in vCPUs too.
# Trips: InstancesCPUValidator
# since: 3.15.0
Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.xlarge
  Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a}
  Ssh: {KeyName: operators}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}
      ComputeResources:
        - {Name: small, Instances: [{InstanceType: c5.xlarge}, {InstanceType: c5n.18xlarge}]}
