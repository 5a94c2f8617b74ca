# EFA with one and with several network cards, and every way to name a placement group.
Image:
  Os: ubuntu2404
HeadNode:
  InstanceType: c6in.32xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
    ElasticIp: 198.51.100.20
  Ssh:
    KeyName: operators
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: mpi
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
        PlacementGroup:
          Enabled: true
      ComputeResources:
        - Name: one-card
          InstanceType: c5n.18xlarge
          Efa:
            Enabled: true
        - Name: four-cards
          InstanceType: p4d.24xlarge
          Efa:
            Enabled: true
            GdrSupport: true
          Networking:
            PlacementGroup:
              Name: training
        - Name: loose
          InstanceType: c5.large
          Networking:
            PlacementGroup:
              Enabled: false
    - Name: by-name
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
        PlacementGroup:
          Name: weather
      ComputeResources:
        - Name: amd
          InstanceType: hpc6a.48xlarge
          Efa:
            Enabled: true
          Networking:
            PlacementGroup:
              Id: ocean
    - Name: by-id
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
        PlacementGroup:
          Id: climate
      ComputeResources:
        - Name: plain
          InstanceType: c5.4xlarge
