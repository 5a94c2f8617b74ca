Image:
  Os: ubuntu2404
Tags:
  - {Key: team, Value: climate}
Iam:
  ResourcePrefix: /research/sim-
  PermissionsBoundary: arn:aws:iam::111122223333:policy/boundary
HeadNode:
  InstanceType: m6i.large
  Networking:
    SubnetId: subnet-0000000a
    ElasticIp: true
    AdditionalSecurityGroups: [sg-000000aa]
  Ssh: {KeyName: operators, AllowedIps: pl-00000001}
  Dcv: {Enabled: true, AllowedIps: 192.0.2.0/24}
  LocalStorage:
    RootVolume: {Size: 120}
  Iam:
    S3Access:
      - {BucketName: forecasts}
      - {BucketName: results, KeyName: daily/*, EnableWriteAccess: true}
LoginNodes:
  Pools:
    - Name: users
      InstanceType: m6i.large
      Count: 2
      Networking:
        SubnetIds: [subnet-0000000a]
Scheduling:
  Scheduler: slurm
  SlurmSettings:
    MungeKeySecretArn: arn:aws:secretsmanager:eu-west-1:111122223333:secret:munge-AbCdEf
  SlurmQueues:
    - Name: coupled
      Networking:
        SubnetIds: [subnet-0000000a]
        PlacementGroup: {Enabled: true}
      ComputeResources:
        - Name: gpu
          InstanceType: p4d.24xlarge
          Efa: {Enabled: true}
          CapacityReservationTarget: {CapacityReservationId: cr-0123456789abcdef0}
    - Name: cheap
      CapacityType: SPOT
      Networking:
        SubnetIds: [subnet-0000000a, subnet-0000000b]
        SecurityGroups: [sg-000000bb]
      Iam:
        InstanceRole: arn:aws:iam::111122223333:role/site/worker
      Tags:
        - {Key: team, Value: students}
      ComputeResources:
        - Name: any
          Instances: [{InstanceType: m6i.4xlarge}, {InstanceType: m5.4xlarge}]
          SpotPrice: 1
SharedStorage:
  - {Name: tools, MountDir: /tools, StorageType: Ebs, EbsSettings: {DeletionPolicy: Snapshot}}
  - {Name: stripe, MountDir: /stripe, StorageType: Ebs, EbsSettings: {Raid: {Type: 0}}}
  - Name: projects
    MountDir: /projects
    StorageType: Efs
    EfsSettings: {DeletionPolicy: Retain, EncryptionInTransit: true, IamAuthorization: true}
  - Name: fast
    MountDir: /fast
    StorageType: FsxLustre
    FsxLustreSettings:
      StorageCapacity: 2400
      DeploymentType: PERSISTENT_2
      PerUnitStorageThroughput: 250
      DataRepositoryAssociations:
        - {Name: input, DataRepositoryPath: "s3://forecasts", FileSystemPath: /input, AutoImportPolicy: [NEW]}
  - {Name: archive, MountDir: /archive, StorageType: FsxOntap, FsxOntapSettings: {VolumeId: fsvol-0123456789abcdef0}}
DirectoryService:
  DomainName: dc=example,dc=org
  DomainAddr: ldaps://ldap.example.org
  DomainReadOnlyUser: cn=reader,dc=example,dc=org
  PasswordSecretArn: arn:aws:ssm:eu-west-1:111122223333:parameter/ldap
DeploymentSettings:
  LambdaFunctionsVpcConfig:
    SubnetIds: [subnet-0000000a]
    SecurityGroupIds: [sg-000000cc]
