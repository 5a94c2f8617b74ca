Parameters:
  MaxCount: {Type: Number, Default: 10, MinValue: 1}
  KeyName: {Type: String, NoEcho: true}
Resources:
  Group:
    Type: AWS::EC2::SecurityGroup
  Cluster:
    Type: Custom::ParallelCluster
    Properties:
      ServiceToken: arn:aws:lambda:us-east-1:123456789012:function:clusterform
      ClusterName: hpc
      Version: 3.14.2
      ClusterConfiguration: !Sub |
        Image: {Os: alinux2023}
        HeadNode:
          InstanceType: t3.medium
          Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a}
          Ssh: {KeyName: ${KeyName}}
          LocalStorage: {RootVolume: {Size: 200}}
        Scheduling:
          Scheduler: slurm
          SlurmQueues:
            - Name: work
              Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}
              ComputeResources: [{Name: small, InstanceType: c5.large, MaxCount: ${MaxCount}}]
Outputs:
  Address: {Value: !GetAtt Cluster.headNode.privateIpAddress}
