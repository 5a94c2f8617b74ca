AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  A permissions boundary for the roles of clusters. Give its ARN to the provider as RequiredPermissionsBoundary,
  and to each config as Iam.PermissionsBoundary.

Parameters:
  BucketArns:
    Description: >-
      The buckets and objects that S3Access, CustomS3Bucket and a custom cookbook may name, such as
      arn:aws:s3:::data,arn:aws:s3:::data/*. Narrow it, since the default includes the templates of every cluster.
    Type: CommaDelimitedList
    Default: arn:*:s3:::*
  SecretArns:
    Description: The secrets and parameters that nodes may read, such as a munge key or a directory's password.
    Type: CommaDelimitedList
    Default: "*"
  PassableRoleArns:
    Description: >-
      The roles that a head node may give to compute nodes. Each should have this boundary too. Add the path of
      Iam.ResourcePrefix, and the role of a queue's InstanceRole or InstanceProfile.
    Type: CommaDelimitedList
    Default: arn:*:iam::*:role/parallelcluster/*

Resources:
  # A boundary grants nothing. Add what your AdditionalIamPolicies grant, or it stays denied.
  Boundary:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: The most that a cluster's nodes and cleanup functions may do
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # These stay denied whatever is added below.
          - Sid: NeverWriteIamOrChangeRole
            Effect: Deny
            Action:
              - ec2:AssociateIamInstanceProfile
              - ec2:ReplaceIamInstanceProfileAssociation
              - iam:Add*
              - iam:Attach*
              - iam:Create*
              - iam:Delete*
              - iam:Detach*
              - iam:Put*
              - iam:Remove*
              - iam:Set*
              - iam:Tag*
              - iam:Untag*
              - iam:Update*
              - sts:AssumeRole
            Resource: "*"
          - Sid: PassRolesToComputeNodes
            Effect: Allow
            Action: iam:PassRole
            Resource: !Ref PassableRoleArns
            Condition:
              StringEquals:
                iam:PassedToService: [ec2.amazonaws.com, ec2.amazonaws.com.cn]
          - Sid: RunNodes
            Effect: Allow
            Action:
              - autoscaling:CompleteLifecycleAction
              - cloudformation:DescribeStackResource
              - cloudformation:DescribeStacks
              - cloudformation:SignalResource
              - ec2:AttachVolume
              - ec2:CreateFleet
              - ec2:CreateTags
              - ec2:Describe*
              - ec2:DetachVolume
              - ec2:GetConsoleOutput
              - ec2:RunInstances
              - elasticfilesystem:Client*
              - elasticloadbalancing:DescribeTargetGroups
              - elasticloadbalancing:DescribeTargetHealth
              - resource-groups:ListGroupResources
            Resource: "*"
          - Sid: TerminateOnlyNodes
            Effect: Allow
            Action: ec2:TerminateInstances
            Resource: "*"
            Condition:
              "Null": {"ec2:ResourceTag/parallelcluster:cluster-name": "false"}
          - Sid: KeepStatus
            Effect: Allow
            Action:
              - dynamodb:BatchGetItem
              - dynamodb:BatchWriteItem
              - dynamodb:GetItem
              - dynamodb:PutItem
              - dynamodb:Query
              - dynamodb:UpdateItem
            Resource: !Sub arn:${AWS::Partition}:dynamodb:*:${AWS::AccountId}:table/parallelcluster-*
          - Sid: KeepDnsRecords
            Effect: Allow
            Action: [route53:ChangeResourceRecordSets, route53:ListResourceRecordSets]
            Resource: !Sub arn:${AWS::Partition}:route53:::hostedzone/*
          - Sid: ReadReleaseFilesAndLicenses
            Effect: Allow
            Action: s3:GetObject
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::*-aws-parallelcluster/*
              - !Sub arn:${AWS::Partition}:s3:::dcv-license.*/*
          - Sid: ReadAndEraseArtifacts
            Effect: Allow
            Action:
              - s3:DeleteObject
              - s3:DeleteObjectVersion
              - s3:GetBucketLocation
              - s3:GetObject
              - s3:GetObjectVersion
              - s3:ListBucket
              - s3:ListBucketVersions
            Resource: !Sub arn:${AWS::Partition}:s3:::parallelcluster-*-v1-do-not-delete*
            Condition:
              StringEquals: {"aws:ResourceAccount": !Ref AWS::AccountId}
          - Sid: UseListedBuckets
            Effect: Allow
            Action: s3:*
            Resource: !Ref BucketArns
          - Sid: ReadListedSecrets
            Effect: Allow
            Action: [secretsmanager:GetSecretValue, ssm:GetParameter, ssm:GetParameters]
            Resource: !Ref SecretArns
          - Sid: UseKeysThroughServices
            Effect: Allow
            Action: [kms:CreateGrant, kms:Decrypt, kms:DescribeKey, kms:GenerateDataKey*, kms:ReEncrypt*]
            Resource: "*"
            Condition:
              "Null": {"kms:ViaService": "false"}
          # The cleanup functions of older clusters have an environment variable, and cannot start without this.
          - Sid: DecryptFunctionEnvironment
            Effect: Allow
            Action: kms:Decrypt
            Resource: "*"
            Condition:
              StringLike:
                kms:EncryptionContext:aws:lambda:FunctionArn: !Sub arn:${AWS::Partition}:lambda:*:${AWS::AccountId}:function:pcluster-*
          - Sid: CloudWatchAgent
            Effect: Allow
            Action:
              - cloudwatch:PutMetricData
              - logs:CreateLogGroup
              - logs:CreateLogStream
              - logs:DescribeLogGroups
              - logs:DescribeLogStreams
              - logs:PutLogEvents
              - logs:PutRetentionPolicy
              - xray:GetSampling*
              - xray:PutTelemetryRecords
              - xray:PutTraceSegments
            Resource: "*"
          - Sid: CloudWatchAgentSettings
            Effect: Allow
            Action: ssm:GetParameter
            Resource: !Sub arn:${AWS::Partition}:ssm:*:*:parameter/AmazonCloudWatch-*
          - Sid: FunctionsInVpc
            Effect: Allow
            Action:
              - ec2:AssignPrivateIpAddresses
              - ec2:CreateNetworkInterface
              - ec2:DeleteNetworkInterface
              - ec2:UnassignPrivateIpAddresses
            Resource: "*"
          # For AmazonSSMManagedInstanceCore, which the provider may attach by default.
          - Sid: SsmAgent
            Effect: Allow
            Action:
              - ec2messages:*
              - ssm:DescribeAssociation
              - ssm:DescribeDocument
              - ssm:GetDeployablePatchSnapshotForInstance
              - ssm:GetDocument
              - ssm:GetManifest
              - ssm:ListAssociations
              - ssm:ListInstanceAssociations
              - ssm:PutComplianceItems
              - ssm:PutConfigurePackageResult
              - ssm:PutInventory
              - ssm:UpdateAssociationStatus
              - ssm:UpdateInstanceAssociationStatus
              - ssm:UpdateInstanceInformation
              - ssmmessages:*
            Resource: "*"

Outputs:
  BoundaryArn:
    Description: For RequiredPermissionsBoundary and Iam.PermissionsBoundary
    Value: !Ref Boundary
