AWSTemplateFormatVersion: "2010-09-09"
Description: A cluster whose config is written as JSON with !Sub, on a provider that is already deployed

Parameters:
  ServiceToken:
    Description: The provider stack's ServiceToken output.
    Type: String
  SubnetId:
    Type: AWS::EC2::Subnet::Id
  KeyName:
    Type: AWS::EC2::KeyPair::KeyName
  MaxCount:
    Type: Number
    Default: 10

Resources:
  Cluster:
    Type: Custom::ParallelCluster
    Properties:
      ServiceToken: !Ref ServiceToken
      ClusterName: !Sub ${AWS::StackName}-hpc
      Version: 3.16.1
      ParallelClusterConfigJson: !Sub |
        {
          "Image": {"Os": "alinux2023"},
          "HeadNode": {
            "InstanceType": "c5.xlarge",
            "Networking": {"SubnetId": "${SubnetId}"},
            "Ssh": {"KeyName": "${KeyName}"},
            "LocalStorage": {"RootVolume": {"Size": 200}}
          },
          "Scheduling": {
            "Scheduler": "slurm",
            "SlurmQueues": [{
              "Name": "batch",
              "Networking": {"SubnetIds": ["${SubnetId}"]},
              "ComputeResources": [{"Name": "small", "InstanceType": "c5.2xlarge", "MaxCount": ${MaxCount}}]
            }]
          }
        }

Outputs:
  HeadNodeAddress:
    Value: !GetAtt Cluster.headNode.privateIpAddress
  Config:
    Value: !GetAtt Cluster.ConfigYamlS3Url
