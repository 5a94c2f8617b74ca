# Policies and a boundary come.
# Needs: nothing
Image: {Os: alinux2023}
HeadNode:
  InstanceType: c5.xlarge
  Networking: {SubnetId: subnet-0a1b2c3d4e5f6000a}
  Ssh: {KeyName: operators}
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
    AdditionalIamPolicies: [{Policy: "arn:aws:iam::123456789012:policy/licences"}]
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: work
      Networking: {SubnetIds: [subnet-0a1b2c3d4e5f6000a]}
      Iam:
        S3Access: [{BucketName: lab-data}]
      ComputeResources:
        - {Name: small, InstanceType: c5.xlarge}
Iam: {PermissionsBoundary: "arn:aws:iam::123456789012:policy/boundary"}
