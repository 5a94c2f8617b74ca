# OnNodeUpdated can come at any time, with the access that it needs. One bucket is listed twice.
# Needs: nothing
Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.xlarge
  Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a}
  Ssh: {KeyName: operators}
  Iam:
    S3Access: [{BucketName: lab-data, KeyName: in/*}, {BucketName: lab-data, KeyName: out/*}]
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
---
Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.xlarge
  Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a}
  Ssh: {KeyName: operators}
  Iam:
    S3Access: [{BucketName: lab-data, KeyName: in/*}, {BucketName: lab-data, KeyName: out/*}, {BucketName: lab-scripts}]
  CustomActions:
    OnNodeUpdated: {Script: "s3://lab-scripts/refresh.sh"}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
