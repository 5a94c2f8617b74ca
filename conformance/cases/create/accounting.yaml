# Accounting on the head node, a munge key, EC2's host names and tuned monitoring, in China.
Region: cn-north-1
Image:
  Os: alinux2023
HeadNode:
  InstanceType: m5.xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
  Ssh:
    KeyName: operators
  Iam:
    AdditionalIamPolicies:
      - Policy: arn:aws-cn:iam::aws:policy/AmazonSSMManagedInstanceCore
Scheduling:
  Scheduler: slurm
  SlurmSettings:
    MungeKeySecretArn: arn:aws-cn:secretsmanager:cn-north-1:123456789012:secret:munge-a1B2c3
    Database:
      Uri: accounts.example.com:3306
      UserName: slurm
      PasswordSecretArn: arn:aws-cn:secretsmanager:cn-north-1:123456789012:secret:accounts-a1B2c3
      DatabaseName: lab_jobs
    Dns:
      DisableManagedDns: true
      UseEc2Hostnames: true
  SlurmQueues:
    - Name: work
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
Monitoring:
  DetailedMonitoring: true
  Logs:
    CloudWatch: {Enabled: true, RetentionInDays: 30, DeletionPolicy: Delete}
    Rotation: {Enabled: false}
  Dashboards:
    CloudWatch: {Enabled: false}
  Alarms: {Enabled: false}
