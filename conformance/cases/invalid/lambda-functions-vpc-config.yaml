# The functions' subnet does not exist.
# Trips: LambdaFunctionsVpcConfigValidator
Image:
  Os: alinux2023
HeadNode:
  InstanceType: m5.xlarge
  Networking:
    SubnetId: subnet-0000000a
  Ssh:
    KeyName: operators
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: batch
      Networking:
        SubnetIds:
          - subnet-0000000a
      ComputeResources:
        - Name: cpu
          InstanceType: c5.xlarge
DeploymentSettings:
  LambdaFunctionsVpcConfig:
    SubnetIds:
      - subnet-ffffffff
    SecurityGroupIds:
      - sg-0a1b2c3d
