# Spot, flexible instance types, several zones, local storage, health checks and Slurm settings at every level.
Image:
  Os: rhel9
HeadNode:
  InstanceType: m5.xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
  Ssh:
    KeyName: operators
Scheduling:
  Scheduler: slurm
  ScalingStrategy: greedy-all-or-nothing
  SlurmSettings:
    ScaledownIdletime: 30
    QueueUpdateStrategy: DRAIN
    EnableMemoryBasedScheduling: true
    CustomSlurmSettings:
      - MaxArraySize: 5000
      - {NodeSet: everything, Nodes: ALL}
  SlurmQueues:
    - Name: cheap
      CapacityType: SPOT
      AllocationStrategy: price-capacity-optimized
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a, subnet-0a1b2c3d4e5f6000b]
        AdditionalSecurityGroups: [sg-0a1b2c3d4e5f60002]
      CustomSlurmSettings:
        MaxTime: "04:00:00"
      Tags:
        - {Key: queue-owner, Value: chemistry}
      ComputeResources:
        - Name: any-eight
          Instances:
            - InstanceType: m5.2xlarge
            - InstanceType: m5d.2xlarge
          SpotPrice: 0.35
          MaxCount: 200
          DynamicNodePriority: 500
          Tags:
            - {Key: shape, Value: "8"}
    - Name: graphics
      JobExclusiveAllocation: true
      Image:
        CustomAmi: ami-0a1b2c3d4e5f60002
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      HealthChecks:
        Gpu:
          Enabled: true
      ComputeSettings:
        LocalStorage:
          RootVolume: {Size: 120, VolumeType: gp3, Iops: 5000, Throughput: 500, Encrypted: true}
          EphemeralVolume: {MountDir: /local}
      ComputeResources:
        - Name: one-gpu
          InstanceType: g4dn.xlarge
          MinCount: 1
          MaxCount: 4
          SchedulableMemory: 15000
          StaticNodePriority: 5
          DisableSimultaneousMultithreading: true
          CustomSlurmSettings:
            CpuSpecList: "0"
        - Name: unchecked
          InstanceType: g4dn.2xlarge
          HealthChecks:
            Gpu:
              Enabled: false
