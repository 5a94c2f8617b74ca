# Replaced parts of ParallelCluster, an instance type that EC2 does not list, and a stack of the user's own.
Image:
  Os: alinux2023
HeadNode:
  InstanceType: c5.xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
  Ssh:
    KeyName: operators
  Iam:
    InstanceProfile: arn:aws:iam::123456789012:instance-profile/head
Scheduling:
  Scheduler: slurm
  SlurmSettings:
    ExternalSlurmdbd: {Host: slurmdbd.example.com, Port: 6900}
  SlurmQueues:
    - Name: work
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      ComputeResources:
        - {Name: preview, InstanceType: x99.large}
Monitoring:
  Logs:
    CloudWatch: {Enabled: false}
AdditionalPackages:
  IntelSoftware:
    IntelHpcPlatform: false
AdditionalResources: https://lab-scripts.s3.amazonaws.com/extras.yaml
DevSettings:
  NodePackage: s3://lab-scripts/node.tgz
  ComputeStartupTimeMetricEnabled: true
  Cookbook:
    ChefCookbook: s3://lab-scripts/cookbook.tgz
    ExtraChefAttributes: '{"cluster": {"slurm_node_reg_mem_percent": 80}, "site": {"motto": "a \"b\" $c"}}'
  AmiSearchFilters:
    Owner: self
    Tags:
      - {Key: channel, Value: nightly}
  Timeouts:
    HeadNodeBootstrapTimeout: 3000
    ComputeNodeBootstrapTimeout: 900
  InstanceTypesData: >-
    {"x99.large": {"InstanceType": "x99.large", "SupportedUsageClasses": ["on-demand"],
    "ProcessorInfo": {"SupportedArchitectures": ["x86_64"]}, "MemoryInfo": {"SizeInMiB": 8192},
    "VCpuInfo": {"DefaultVCpus": 2, "DefaultCores": 1, "DefaultThreadsPerCore": 2},
    "EbsInfo": {"EbsOptimizedSupport": "default"}, "InstanceStorageSupported": false,
    "NetworkInfo": {"EfaSupported": false, "MaximumNetworkCards": 1,
    "NetworkCards": [{"NetworkCardIndex": 0, "MaximumNetworkInterfaces": 3}]}}}
