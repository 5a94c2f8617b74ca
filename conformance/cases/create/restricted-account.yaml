# The user's own roles, groups, bucket and zone, with a prefix and a boundary, in GovCloud.
Region: us-gov-west-1
Image:
  Os: rocky9
  CustomAmi: ami-0a1b2c3d4e5f60004
CustomS3Bucket: lab-cluster-files
Iam:
  ResourcePrefix: /research/lab-
  PermissionsBoundary: arn:aws-us-gov:iam::123456789012:policy/boundary
  Roles:
    LambdaFunctionsRole: arn:aws-us-gov:iam::123456789012:role/cluster-functions
DeploymentSettings:
  DefaultUserHome: Local
  DisableSudoAccessForDefaultUser: true
  LambdaFunctionsVpcConfig:
    SecurityGroupIds: [sg-0a1b2c3d4e5f60005]
    SubnetIds: [subnet-0a1b2c3d4e5f6000a, subnet-0a1b2c3d4e5f6000b]
HeadNode:
  InstanceType: m5.xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
    SecurityGroups: [sg-0a1b2c3d4e5f60005]
  Ssh:
    KeyName: operators
  Iam:
    InstanceRole: arn:aws-us-gov:iam::123456789012:role/research/head
Scheduling:
  Scheduler: slurm
  SlurmSettings:
    Dns:
      HostedZoneId: Z0A1B2C3D4E5F6
  SlurmQueues:
    - Name: own-role
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
        SecurityGroups: [sg-0a1b2c3d4e5f60005]
      Iam:
        InstanceRole: arn:aws-us-gov:iam::123456789012:role/compute
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
    - Name: own-profile
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
        SecurityGroups: [sg-0a1b2c3d4e5f60005]
      Iam:
        InstanceProfile: arn:aws-us-gov:iam::123456789012:instance-profile/research/compute
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
    - Name: made-role
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
        SecurityGroups: [sg-0a1b2c3d4e5f60005]
      Iam:
        AdditionalIamPolicies:
          - Policy: arn:aws-us-gov:iam::123456789012:policy/licences
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
