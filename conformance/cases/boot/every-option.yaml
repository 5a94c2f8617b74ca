Region: cn-north-1
Image: {Os: ubuntu2404}
HeadNode:
  InstanceType: c5.xlarge
  DisableSimultaneousMultithreading: true
  Networking: {SubnetId: subnet-0a0a0a0a, Proxy: {HttpProxyAddress: "http://head.proxy.invalid:3128"}}
LoginNodes:
  Pools:
    - Name: front
      InstanceType: m5.large
      Count: 1
      Networking: {SubnetIds: [subnet-0a0a0a0a], Proxy: {HttpProxyAddress: "https://login.proxy.invalid:8443/"}}
      Iam: {InstanceRole: "arn:aws-cn:iam::123456789012:role/site/login"}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: batch
      Networking: {SubnetIds: [subnet-0a0a0a0a], Proxy: {HttpProxyAddress: "http://10.0.0.8:8080"}}
      ComputeResources:
        - {Name: cores, InstanceType: c5.xlarge, DisableSimultaneousMultithreading: true}
DeploymentSettings: {DefaultUserHome: Local, DisableSudoAccessForDefaultUser: true}
DevSettings:
  Cookbook:
    ChefCookbook: s3://recipes/site/cookbook.tgz
    ExtraChefAttributes: '{"site": {"motd": "it''s $HOME"}}'
  Timeouts: {ComputeNodeBootstrapTimeout: 777}
  ComputeStartupTimeMetricEnabled: true
