a prefix with a path and a name:
  config: {Iam: {ResourcePrefix: /hpc/team/dev-}}
a resource prefix's path is not closed:
  config: {Iam: {ResourcePrefix: /hpc}}
  offline: [ERROR IamResourcePrefixValidator Iam.ResourcePrefix]
a prefix's name of 31 characters:
  config: {Iam: {ResourcePrefix: /hpc/abcdefghijabcdefghijabcdefghijk}}
  offline: [ERROR IamResourcePrefixValidator Iam.ResourcePrefix]
the roles do not exist:
  config: {Iam: {Roles: {LambdaFunctionsRole: "arn:aws:iam::123456789012:role/ffffffff-functions"}}}
  queue: {Iam: {InstanceRole: "arn:aws:iam::123456789012:role/hpc/ffffffff-nodes"}}
  online: [ERROR RoleValidator Iam.Roles.LambdaFunctionsRole, ERROR RoleValidator Queue.Iam.InstanceRole]
a profile that does not exist:
  head: {Iam: {InstanceProfile: "arn:aws:iam::123456789012:instance-profile/hpc/head"}}
  missing: [head]
  online: [ERROR InstanceProfileValidator HeadNode.Iam.InstanceProfile]
policies that do not exist:
  config: {Iam: {PermissionsBoundary: "arn:aws:iam::123456789012:policy/boundary"}}
  pool: {Iam: {AdditionalIamPolicies: [{Policy: "arn:aws:iam::123456789012:policy/extra"}]}}
  missing: ["arn:aws:iam::123456789012:policy/boundary", "arn:aws:iam::123456789012:policy/extra"]
  online:
    - ERROR IamPolicyValidator Iam.PermissionsBoundary
    - ERROR AdditionalIamPolicyValidator Pool.Iam.AdditionalIamPolicies[0].Policy

no key pair:
  head: {Ssh: null}
  offline: [WARNING KeyPairValidator HeadNode.Ssh.KeyName]
the key pair does not exist:
  head: {Ssh: {KeyName: ffffffff}}
  online: [ERROR KeyPairValidator HeadNode.Ssh.KeyName]
an RSA key on Ubuntu:
  config: {Image: {Os: ubuntu2204}}
  aws: &rsa {DescribeKeyPairs: {KeySet: [{KeyType: rsa}]}}
  online: [ERROR KeyPairValidator HeadNode.Ssh.KeyName]
an RSA key on Amazon Linux:
  aws: *rsa
a pool's own key pair:
  pool: {Ssh: {KeyName: other}}
  offline: [WARNING LoginNodesSshKeyNameDeprecatedValidator Pool.Ssh.KeyName]
a desktop on a GPU, for one network:
  head: {InstanceType: g4dn.xlarge, Dcv: {Enabled: true, AllowedIps: 192.0.2.0/24}}
a desktop on a micro instance, for everyone:
  pool: {InstanceType: t3.micro, Dcv: {Enabled: true}}
  offline: [WARNING DcvValidator Pool.InstanceType, WARNING DcvValidator Pool.Dcv.AllowedIps]
  online: [WARNING DcvValidator Pool.InstanceType]

a directory:
  config:
    DirectoryService: &directory
      DomainName: DC=hpc,dc=example
      DomainAddr: ldaps://ldap.hpc.example
      DomainReadOnlyUser: reader
      PasswordSecretArn: &secret arn:aws:secretsmanager:us-east-1:123456789012:secret:hpc
the directory's domain is misspelt:
  config: {DirectoryService: {<<: *directory, DomainName: "DC=hpc,example"}}
  offline: [ERROR DomainNameValidator DirectoryService.DomainName]
a directory without TLS:
  config: {DirectoryService: {<<: *directory, DomainName: hpc.example, DomainAddr: "ldap://hpc.example", LdapTlsReqCert: never}}
  offline: [WARNING DomainAddrValidator DirectoryService.DomainAddr, WARNING LdapTlsReqCertValidator DirectoryService.LdapTlsReqCert]
a directory's address without a scheme:
  config: {DirectoryService: {<<: *directory, DomainAddr: 192.0.2.7}}
  offline: [WARNING DomainAddrValidator DirectoryService.DomainAddr]
SSSD is given other providers than LDAP:
  config: {DirectoryService: {<<: *directory, LdapAccessFilter: memberOf=hpc, AdditionalSssdConfigs: {id_provider: ad, access_provider: simple}}}
  offline:
    - ERROR AdditionalSssdConfigsValidator DirectoryService.AdditionalSssdConfigs.id_provider
    - ERROR AdditionalSssdConfigsValidator DirectoryService.AdditionalSssdConfigs.access_provider
another access provider, without a filter:
  config: {DirectoryService: {<<: *directory, AdditionalSssdConfigs: {access_provider: simple}}}
the password is in Parameter Store:
  config: &parameter {DirectoryService: {<<: *directory, PasswordSecretArn: "arn:aws:ssm:us-east-1:123456789012:parameter/hpc/reader"}}
  offline: [ERROR PasswordSecretArnValidator DirectoryService.PasswordSecretArn]
a parameter where there are no secrets:
  region: us-isob-east-1
  config: *parameter
a parameter that does not exist:
  region: us-isob-east-1
  config: *parameter
  missing: [/hpc/reader]
  online: [ERROR PasswordSecretArnValidator DirectoryService.PasswordSecretArn]
a secret that may not be described:
  config: {DirectoryService: *directory}
  faults: {DescribeSecret: {Status: 400, Code: AccessDeniedException}}
  online: [WARNING PasswordSecretArnValidator DirectoryService.PasswordSecretArn]
the munge key is no secret:
  slurm: {MungeKeySecretArn: "arn:aws:s3:::keys/munge"}
  offline: [ERROR ArnServiceAndResourceValidator Slurm.MungeKeySecretArn]
a munge key of 32 bytes:
  slurm: &munge {MungeKeySecretArn: *secret}
  aws: {GetSecretValue: {SecretString: AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=}}
a munge key of 31 bytes:
  slurm: *munge
  aws: {GetSecretValue: {SecretString: AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA==}}
  online: [ERROR MungeKeySecretSizeAndBase64Validator Slurm.MungeKeySecretArn]
a munge key with a line break:
  slurm: *munge
  aws: {GetSecretValue: {SecretString: "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=\n"}}
  online: [ERROR MungeKeySecretSizeAndBase64Validator Slurm.MungeKeySecretArn]
