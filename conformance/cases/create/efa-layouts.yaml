# Each layout of network cards that EFA's interfaces depend on.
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
    - Name: work
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      ComputeResources:
        - {Name: one-card, InstanceType: c5n.18xlarge, Efa: {Enabled: true}}
        - {Name: four-cards, InstanceType: p4d.24xlarge, Efa: {Enabled: true}}
        - {Name: one-interface, InstanceType: hpc6id.32xlarge, Efa: {Enabled: true}}
        - {Name: plain-first, InstanceType: p6-b300.48xlarge, Efa: {Enabled: true}}
        - {Name: ultra, InstanceType: p6e-gb200.36xlarge, Efa: {Enabled: true}}
        - {Name: ultra-off, InstanceType: p6e-gb200.36xlarge}
        - {Name: no-efa, InstanceType: c5.xlarge, Efa: {Enabled: true}}
        - Name: mixed
          Instances: [{InstanceType: p5.48xlarge}, {InstanceType: p6-b300.48xlarge}]
          Efa: {Enabled: true}
