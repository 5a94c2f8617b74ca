# A head node with its own address, disks, desktop and proxy, and the cluster's internal files on EFS.
Region: eu-west-1
Image:
  Os: ubuntu2204
Imds:
  ImdsSupport: v1.0
HeadNode:
  InstanceType: g4dn.2xlarge
  DisableSimultaneousMultithreading: true
  Image:
    CustomAmi: ami-0a1b2c3d4e5f60001
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
    ElasticIp: true
    AdditionalSecurityGroups: [sg-0a1b2c3d4e5f60001]
    Proxy:
      HttpProxyAddress: http://proxy.example.com:3128
  Ssh:
    KeyName: operators
    AllowedIps: 192.0.2.0/24
  Dcv:
    Enabled: true
    Port: 9443
    AllowedIps: pl-0a1b2c3d
  Imds:
    Secured: false
  LocalStorage:
    RootVolume:
      Size: 200
      VolumeType: gp3
      Iops: 4000
      Throughput: 250
      Encrypted: false
      DeleteOnTermination: false
    EphemeralVolume:
      MountDir: /nvme
  SharedStorageType: Efs
  SharedStorageEfsSettings:
    Encrypted: true
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000b]
        AssignPublicIp: false
        Proxy:
          HttpProxyAddress: http://proxy.example.com:3128
      ComputeResources:
        - Name: small
          InstanceType: c5.xlarge
Tags:
  - {Key: agent, Value: "007"}
  - {Key: billable, Value: "true"}
