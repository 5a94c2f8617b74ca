the head node's type does not exist:
  head: {InstanceType: c5.enormous}
  online: [ERROR InstanceTypeValidator HeadNode.InstanceType]
a pool's type does not exist:
  pool: {InstanceType: q9.large}
  online: [ERROR InstanceTypeValidator Pool.InstanceType]
a type that the region does not offer:
  aws: {DescribeInstanceTypeOfferings: {InstanceTypeOfferingSet: [{InstanceType: m5.xlarge}]}}
  online: [ERROR InstanceTypeBaseAMICompatibleValidator Resource.InstanceType]
Graviton nodes are under an x86 head node:
  resource: {InstanceType: c6g.xlarge}
  online:
    - ERROR InstanceArchitectureCompatibilityValidator Resource.InstanceType
    - ERROR InstanceTypeBaseAMICompatibleValidator Resource.InstanceType
Graviton throughout:
  head: {InstanceType: m6g.xlarge}
  resource: {InstanceType: c6g.xlarge}
AMD GPUs:
  resource: {InstanceType: g4ad.xlarge}
  online: [WARNING InstanceTypeAcceleratorManufacturerValidator Resource.InstanceType]
a type of the config's own, without memory or usage classes:
  config:
    DevSettings:
      InstanceTypesData: >-
        {"new1.large": {"InstanceType": "new1.large", "ProcessorInfo": {"SupportedArchitectures": ["x86_64"]},
        "VCpuInfo": {"DefaultVCpus": 2}, "NetworkInfo": {"NetworkCards": [{"NetworkCardIndex": 0}]}}}
  slurm: {EnableMemoryBasedScheduling: true}
  resource: {InstanceType: new1.large, SchedulableMemory: 100}
  online:
    - ERROR InstanceTypeMemoryInfoValidator Resource.InstanceType
    - WARNING SchedulableMemoryValidator Resource.SchedulableMemory
    - WARNING CapacityTypeValidator Resource.InstanceType
jobs get more memory than the type has:
  resource: {SchedulableMemory: 8193}
  online: [ERROR SchedulableMemoryValidator Resource.SchedulableMemory]
jobs get all the memory:
  resource: {SchedulableMemory: 8192}
jobs get no memory:
  resource: {SchedulableMemory: 0}
  offline: [ERROR SchedulableMemoryValidator Resource.SchedulableMemory]
  online: [INFO SchedulableMemoryValidator Resource.SchedulableMemory]
the head node is too small for the fleet:
  head: {InstanceType: t3.small}
  resource: {MaxCount: 36}
  online: [ERROR HeadNodeMemorySizeValidator HeadNode.InstanceType]
a head node that is just large enough:
  head: {InstanceType: t3.small}
  resource: {MaxCount: 35}
16 GiB manage any fleet:
  resource: {MaxCount: 5000}
MinCount is above MaxCount:
  resource: {MinCount: 11}
  offline: [ERROR ComputeResourceSizeValidator Resource.MinCount]
the type is not sold as Spot:
  queue: {CapacityType: SPOT}
  resource: {InstanceType: hpc6a.48xlarge}
  online: [ERROR CapacityTypeValidator Resource.InstanceType, WARNING EfaValidator Resource.Efa]

Rocky Linux has no AMI of its own:
  config: {Image: {Os: rocky9}}
  offline: [ERROR OsCustomAmiValidator Image.Os]
no official AMI:
  aws: {DescribeImages: {ImagesSet: []}}
  online: [ERROR InstanceTypeBaseAMICompatibleValidator Image.Os]
the custom AMI does not exist:
  queue: {Image: {CustomAmi: ami-ffffffff}}
  online: [ERROR CustomAmiTagValidator Queue.Image.CustomAmi]
a well-built AMI:
  config: {Image: {CustomAmi: ami-0a1b2c3d}}
  aws:
    DescribeImages:
      ImagesSet:
        - &image
          ImageId: ami-0a1b2c3d
          Architecture: x86_64
          Description: AWS ParallelCluster AMI for alinux2023
          BlockDeviceMapping: [{DeviceName: /dev/xvda, Ebs: {VolumeSize: 45}}]
          TagSet:
            - {Key: "parallelcluster:version", Value: 3.14.2}
            - {Key: "parallelcluster:build_status", Value: available}
            - {Key: "parallelcluster:os", Value: alinux2023}
an AMI of another system:
  config: {Image: {Os: rhel9, CustomAmi: ami-0a1b2c3d}}
  aws: {DescribeImages: {ImagesSet: [*image]}}
  online: [ERROR AmiOsCompatibleValidator Image.CustomAmi]
the custom AMI's build never ended:
  config: {Image: {CustomAmi: ami-0a1b2c3d}}
  aws: {DescribeImages: {ImagesSet: [{<<: *image, TagSet: [{Key: "parallelcluster:version", Value: 3.14.2}]}]}}
  online: [ERROR CustomAmiTagValidator Image.CustomAmi, WARNING AmiOsCompatibleValidator Image.CustomAmi]
an AMI of another release:
  config: {Image: {CustomAmi: ami-0a1b2c3d}}
  aws: {DescribeImages: {ImagesSet: [{<<: *image, TagSet: [{Key: "parallelcluster:version", Value: 3.9.0}]}]}}
  online: [ERROR CustomAmiTagValidator Image.CustomAmi, WARNING AmiOsCompatibleValidator Image.CustomAmi]
a shared AMI, whose tags cannot be seen:
  config: {Image: {CustomAmi: ami-0a1b2c3d}}
  aws: {DescribeImages: {ImagesSet: [{<<: *image, TagSet: []}]}}
  online: [WARNING CustomAmiTagValidator Image.CustomAmi, WARNING AmiOsCompatibleValidator Image.CustomAmi]
GPUs that are too old for the driver:
  resource: {InstanceType: p3.2xlarge}
  aws: {DescribeImages: {ImagesSet: [*image]}}
  online: [ERROR InstanceTypeBaseAMICompatibleValidator Resource.InstanceType]
Ubuntu on a micro instance:
  config: {Image: {Os: ubuntu2404}}
  resource: {InstanceType: t3.micro}
  offline: [WARNING InstanceTypeOSCompatibleValidator Resource.InstanceType]
Intel's platform is switched on:
  config: {AdditionalPackages: {IntelSoftware: {IntelHpcPlatform: true}}}
  head: {InstanceType: m6g.xlarge}
  resource: {InstanceType: c6g.xlarge}
  offline: [ERROR IntelHpcOsValidator AdditionalPackages.IntelSoftware.IntelHpcPlatform]
  online: [ERROR IntelHpcArchitectureValidator AdditionalPackages.IntelSoftware.IntelHpcPlatform]

flexible types differ in vCPUs:
  types: [c5.xlarge, c5.2xlarge]
  online: ["ERROR InstancesCPUValidator Resource.Instances[1].InstanceType"]
flexible types that differ in vCPUs, and not in the cores that they run on:
  types: [c5.2xlarge, c7a.xlarge]
  resource: {DisableSimultaneousMultithreading: true}
only one of the flexible types has a GPU:
  types: [m5.xlarge, g4dn.xlarge]
  online:
    - ERROR InstancesAcceleratorsValidator Resource.Instances[1].InstanceType
    - ERROR InstancesAcceleratorsValidator Resource.Instances[1].InstanceType
flexible types that differ in network cards:
  types: [c6i.32xlarge, c6in.32xlarge]
  online: [WARNING InstancesNetworkingValidator Resource.Instances, WARNING InstancesEFAValidator Resource.Efa]
flexible types in a placement group:
  types: [c5.xlarge, m5.xlarge]
  queue: {Networking: {PlacementGroup: {Enabled: true}}}
  offline: [WARNING InstancesNetworkingValidator Resource.Instances]
flexible types that differ in memory:
  types: [c5.xlarge, r5.xlarge]
  slurm: {EnableMemoryBasedScheduling: true}
  online: ["WARNING InstancesMemorySchedulingWarningValidator Resource.Instances[1].InstanceType"]
an On-Demand queue has a strategy for Spot:
  types: [c5.xlarge]
  queue: {AllocationStrategy: capacity-optimized}
  offline: [ERROR InstancesAllocationStrategyValidator Queue.AllocationStrategy]
a Spot queue has a strategy for On-Demand:
  types: [c5.xlarge]
  queue: {CapacityType: SPOT, AllocationStrategy: prioritized}
  offline: [ERROR InstancesAllocationStrategyValidator Queue.AllocationStrategy]
a strategy without flexible types:
  queue: {AllocationStrategy: capacity-optimized}

the first queue is empty:
  queue: {ComputeResources: []}
  online: [ERROR ComputeResourceLaunchTemplateValidator Queue.ComputeResources]
EC2 has no capacity:
  faults: {RunInstances: {Status: 500, Code: InsufficientInstanceCapacity}}
  online: [ERROR HeadNodeLaunchTemplateValidator HeadNode, ERROR ComputeResourceLaunchTemplateValidator Resource]
EC2 objects to a launch:
  faults: {RunInstances: {Status: 400, Code: VcpuLimitExceeded}}
  online: [ERROR HeadNodeLaunchTemplateValidator HeadNode, ERROR ComputeResourceLaunchTemplateValidator Resource]
EC2 objects to a public address:
  faults: {RunInstances: {Status: 400, Code: InvalidParameterCombination, Message: associatePublicIPAddress cannot be given}}
  online: [WARNING HeadNodeLaunchTemplateValidator HeadNode, WARNING ComputeResourceLaunchTemplateValidator Resource]
EC2 objects to the dry run's own parameters:
  faults: {RunInstances: {Status: 400, Code: InvalidParameterCombination, Message: something else}}
