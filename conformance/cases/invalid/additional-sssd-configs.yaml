# SSSD is given other providers than LDAP.
# Trips: AdditionalSssdConfigsValidator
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
DirectoryService:
  DomainName: DC=hpc,dc=example
  DomainAddr: ldaps://ldap.hpc.example
  DomainReadOnlyUser: reader
  PasswordSecretArn: arn:aws:secretsmanager:us-east-1:123456789012:secret:hpc
  LdapAccessFilter: memberOf=hpc
  AdditionalSssdConfigs:
    id_provider: ad
    access_provider: simple
