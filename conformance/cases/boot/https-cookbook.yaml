Region: us-gov-west-1
Image: {Os: rhel9}
HeadNode:
  InstanceType: c6g.large
  DisableSimultaneousMultithreading: true
  Networking: {SubnetId: subnet-0a0a0a0a}
LoginNodes:
  Pools:
    - Name: front
      InstanceType: c6g.large
      Count: 1
      Networking: {SubnetIds: [subnet-0a0a0a0a]}
      Iam: {InstanceProfile: "arn:aws-us-gov:iam::123456789012:instance-profile/login"}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: batch
      Networking: {SubnetIds: [subnet-0a0a0a0a]}
      ComputeResources:
        - {Name: flexible, Instances: [{InstanceType: c6g.xlarge}], DisableSimultaneousMultithreading: true}
DevSettings:
  Cookbook: {ChefCookbook: "https://recipes.invalid/cookbook.tgz"}
