AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::LanguageExtensions
Description: A cluster with a provider of its own, and a config that Fn::ToJsonString turns into JSON

Parameters:
  ProviderTemplateUrl:
    Description: The S3 address of the template that `make package` wrote.
    Type: String
  SubnetId:
    Type: AWS::EC2::Subnet::Id

Resources:
  Provider:
    Type: AWS::CloudFormation::Stack
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      TemplateURL: !Ref ProviderTemplateUrl
      Parameters:
        ClusterNamePrefix: !Sub ${AWS::StackName}-hpc

  Cluster:
    Type: Custom::ParallelCluster
    Properties:
      ServiceToken: !GetAtt Provider.Outputs.ServiceToken
      ClusterName: !Sub ${AWS::StackName}-hpc
      Version: 3.16.1
      ParallelClusterConfigJson:
        Fn::ToJsonString:
          Image:
            Os: ubuntu2404
          HeadNode:
            InstanceType: c5.xlarge
            Networking:
              SubnetId: !Ref SubnetId
            Iam:
              AdditionalIamPolicies:
                - Policy: !Sub arn:${AWS::Partition}:iam::aws:policy/AmazonSSMManagedInstanceCore
          Scheduling:
            Scheduler: slurm
            SlurmSettings:
              QueueUpdateStrategy: DRAIN
            SlurmQueues:
              - Name: spot
                CapacityType: SPOT
                Networking:
                  SubnetIds: [!Ref SubnetId]
                ComputeResources:
                  - Name: small
                    InstanceType: c5.2xlarge
                    MaxCount: 50
          SharedStorage:
            - Name: data
              StorageType: Efs
              MountDir: /data
              EfsSettings:
                Encrypted: true
                DeletionPolicy: Retain

Outputs:
  Connect:
    Value: !Sub aws ssm start-session --target ${Cluster.headNode.instanceId}
