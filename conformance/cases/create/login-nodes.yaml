# Three pools that differ in network, access and permissions, with a directory and storage that they share.
Image:
  Os: ubuntu2204
HeadNode:
  InstanceType: c5.xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
  Ssh:
    KeyName: operators
    AllowedIps: 192.0.2.0/24
LoginNodes:
  Pools:
    - Name: desktops
      InstanceType: g4dn.xlarge
      Count: 2
      GracetimePeriod: 45
      Image:
        CustomAmi: ami-0a1b2c3d4e5f60003
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
        AdditionalSecurityGroups: [sg-0a1b2c3d4e5f60003]
        Proxy:
          HttpProxyAddress: http://proxy.example.com:3128
      Ssh:
        AllowedIps: 203.0.113.0/24
      Dcv:
        Enabled: true
        Port: 8444
        AllowedIps: 203.0.113.0/24
      Iam:
        AdditionalIamPolicies:
          - Policy: arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore
    - Name: shells
      InstanceType: t3.large
      Count: 1
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
        SecurityGroups: [sg-0a1b2c3d4e5f60004]
      Iam:
        InstanceRole: arn:aws:iam::123456789012:role/shells
    - Name: spare
      InstanceType: t3.large
      Count: 0
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      Iam:
        InstanceProfile: arn:aws:iam::123456789012:instance-profile/spare
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      ComputeResources:
        - Name: small
          InstanceType: c5.xlarge
DirectoryService:
  DomainName: dc=lab,dc=example,dc=com
  DomainAddr: ldaps://directory.example.com
  DomainReadOnlyUser: cn=reader,dc=lab,dc=example,dc=com
  PasswordSecretArn: arn:aws:secretsmanager:us-east-1:123456789012:secret:reader-a1B2c3
  LdapTlsCaCert: /etc/ssl/lab.pem
  LdapTlsReqCert: demand
  LdapAccessFilter: memberOf=cn=hpc,dc=lab,dc=example,dc=com
  GenerateSshKeysForUsers: false
  AdditionalSssdConfigs:
    debug_level: "0x0270"
    ldap_id_mapping: false
SharedStorage:
  - {Name: files, MountDir: /files, StorageType: Efs}
  - Name: bulk
    MountDir: /bulk
    StorageType: FsxLustre
    FsxLustreSettings:
      StorageCapacity: 6000
      StorageType: HDD
      DriveCacheType: READ
      DeploymentType: PERSISTENT_1
      PerUnitStorageThroughput: 12
      AutomaticBackupRetentionDays: 14
      DailyAutomaticBackupStartTime: "23:00"
      CopyTagsToBackups: true
      KmsKeyId: 11111111-2222-3333-4444-555555555555
