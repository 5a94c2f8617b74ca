AWSTemplateFormatVersion: "2010-09-09"
Description: The cluster of Clusterform's live check

Parameters:
  ServiceToken: {Type: String}
  Version: {Type: String}
  SubnetId: {Type: "AWS::EC2::Subnet::Id"}
  Bucket: {Type: String}
  MaxCount: {Type: Number}
  ExitStatus: {Type: String}

Resources:
  Cluster:
    Type: Custom::ParallelCluster
    Properties:
      ServiceToken:
        Ref: ServiceToken
      ClusterName:
        Fn::Sub: ${AWS::StackName}-hpc
      Version:
        Ref: Version
      ParallelClusterConfigJson:
        Fn::Sub: |
          {
            "Image": {"Os": "alinux2023"},
            "HeadNode": {
              "InstanceType": "t3.medium",
              "Networking": {"SubnetId": "${SubnetId}"},
              "Iam": {
                "S3Access": [{"BucketName": "${Bucket}"}],
                "AdditionalIamPolicies": [{"Policy": "arn:${AWS::Partition}:iam::aws:policy/AmazonSSMManagedInstanceCore"}]
              },
              "CustomActions": {"OnNodeUpdated": {"Script": "s3://${Bucket}/exit.sh", "Args": ["${ExitStatus}"]}}
            },
            "Scheduling": {
              "Scheduler": "slurm",
              "SlurmQueues": [{
                "Name": "batch",
                "Networking": {"SubnetIds": ["${SubnetId}"]},
                "ComputeResources": [{"Name": "small", "InstanceType": "t3.medium", "MaxCount": ${MaxCount}}]
              }]
            },
            "Monitoring": {"Logs": {"CloudWatch": {"DeletionPolicy": "Delete"}}}
          }

Outputs:
  HeadNode:
    Value:
      Fn::GetAtt: [Cluster, headNode.instanceId]
