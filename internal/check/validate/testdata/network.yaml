a subnet does not exist:
  queue: {Networking: {SubnetIds: [subnet-ffffffff]}}
  online: ["ERROR SubnetsValidator Queue.Networking.SubnetIds[0]"]
a pool in another VPC:
  pool: {Networking: {SubnetIds: [subnet-0000000b]}}
  aws:
    DescribeSubnets:
      SubnetSet:
        - {SubnetId: subnet-0000000a, VpcId: vpc-1, AvailabilityZone: us-east-1a}
        - {SubnetId: subnet-0000000b, VpcId: vpc-2, AvailabilityZone: us-east-1b}
  online: ["ERROR SubnetsValidator Pool.Networking.SubnetIds[0]"]
a VPC without host names:
  pool: {}
  aws: {DescribeVpcAttribute: {EnableDnsSupport: {Value: true}, EnableDnsHostnames: {Value: false}}}
  online: [ERROR SubnetsValidator HeadNode.Networking.SubnetId]
a queue lists a subnet twice:
  types: [c5.xlarge]
  queue: {Networking: {SubnetIds: [subnet-0000000a, subnet-0000000a]}}
  offline: ["ERROR QueueSubnetsValidator Queue.Networking.SubnetIds[1]"]
a queue has two subnets in one zone:
  types: [c5.xlarge]
  queue: {Networking: {SubnetIds: [subnet-0000000a, subnet-1111111a]}}
  online: ["ERROR QueueSubnetsValidator Queue.Networking.SubnetIds[1]"]
InstanceType is used in a queue of several subnets:
  queue: {Networking: &zones {SubnetIds: [subnet-0000000a, subnet-0000000b]}}
  offline: [ERROR SingleInstanceTypeSubnetValidator Resource.InstanceType]
nodes with several network cards ask for a public address:
  queue: {Networking: {AssignPublicIp: true}}
  resource: {InstanceType: p4d.24xlarge}
  online: [ERROR MultiNetworkInterfacesInstancesValidator Queue.Networking.AssignPublicIp, WARNING EfaValidator Resource.Efa]
several network cards in a subnet that assigns public addresses:
  resource: {InstanceType: p4d.24xlarge}
  aws: {DescribeSubnets: {SubnetSet: [{SubnetId: subnet-0000000a, AvailabilityZone: us-east-1a, MapPublicIpOnLaunch: true}]}}
  online: ["ERROR MultiNetworkInterfacesInstancesValidator Queue.Networking.SubnetIds[0]", WARNING EfaValidator Resource.Efa]
an Elastic IP that is not the account's:
  head: {Networking: {ElasticIp: 192.0.2.7}}
  missing: [192.0.2.7]
  online: [ERROR ElasticIpValidator HeadNode.Networking.ElasticIp]
a new Elastic IP:
  head: {Networking: {ElasticIp: true}}
a private zone of the VPC:
  slurm: &zone {Dns: {HostedZoneId: Z0A1B2C}}
  aws: {GetHostedZone: {HostedZone: &private {Name: hpc.example., Config: {PrivateZone: true}}, VPCs: [{VPCId: vpc-0123456789abcdef0}]}}
a private zone of another VPC:
  slurm: *zone
  aws: {GetHostedZone: {HostedZone: *private, VPCs: [{VPCId: vpc-2}]}}
  online: [ERROR HostedZoneValidator Slurm.Dns.HostedZoneId]
a public zone:
  slurm: *zone
  aws: {GetHostedZone: {HostedZone: {Name: hpc.example.}}}
  online: [ERROR HostedZoneValidator Slurm.Dns.HostedZoneId]
a security group does not exist:
  head: {Networking: {AdditionalSecurityGroups: [sg-0a1b2c3d, sg-ffffffff]}}
  online: ["ERROR SecurityGroupsValidator HeadNode.Networking.AdditionalSecurityGroups[1]"]
only the head node has its own security groups:
  head: {Networking: {SecurityGroups: [sg-0a1b2c3d]}}
  offline: [WARNING MixedSecurityGroupOverwriteValidator HeadNode.Networking.SecurityGroups]
the functions' subnet does not exist:
  config: {DeploymentSettings: {LambdaFunctionsVpcConfig: {SubnetIds: [subnet-ffffffff], SecurityGroupIds: [sg-0a1b2c3d]}}}
  online: ["ERROR LambdaFunctionsVpcConfigValidator DeploymentSettings.LambdaFunctionsVpcConfig.SubnetIds[0]"]
the functions' security group is in another VPC:
  config: {DeploymentSettings: {LambdaFunctionsVpcConfig: {SubnetIds: [subnet-0000000a], SecurityGroupIds: [sg-0a1b2c3d]}}}
  aws: {DescribeSecurityGroups: {SecurityGroupInfo: [{GroupId: sg-0a1b2c3d, VpcId: vpc-2}]}}
  online: ["ERROR LambdaFunctionsVpcConfigValidator DeploymentSettings.LambdaFunctionsVpcConfig.SecurityGroupIds[0]"]

EFA in a placement group:
  resource: &efa {InstanceType: c5n.18xlarge, Efa: {Enabled: true}, Networking: &placed {PlacementGroup: {Enabled: true}}}
EFA is enabled on a type that lacks it:
  resource: {<<: *efa, InstanceType: c5.xlarge}
  online: [ERROR EfaValidator Resource.InstanceType]
GdrSupport is set without EFA:
  resource: {Efa: {GdrSupport: true}}
  offline: [ERROR EfaValidator Resource.Efa.GdrSupport]
one of the flexible types lacks EFA:
  types: [c5n.18xlarge, c5.18xlarge]
  resource: {Efa: {Enabled: true}, Networking: {PlacementGroup: {Enabled: false}}}
  offline: [WARNING EfaPlacementGroupValidator Resource.Networking.PlacementGroup.Enabled]
  online: ["ERROR InstancesEFAValidator Resource.Instances[1].InstanceType"]
EFA spans zones:
  types: [c5n.18xlarge]
  queue: {Networking: *zones}
  resource: {Efa: {Enabled: true}}
  online: [ERROR EfaMultiAzValidator Resource.Efa.Enabled]
unused EFA across zones:
  types: [c5n.18xlarge]
  queue: {Networking: *zones}
EFA leaves placement open:
  resource: {InstanceType: c5n.18xlarge, Efa: {Enabled: true}}
  offline: [ERROR EfaPlacementGroupValidator Resource.Networking.PlacementGroup]
EFA that leaves placement open in two subnets of one zone:
  types: [c5n.18xlarge]
  queue: {Networking: {SubnetIds: [subnet-0000000a, subnet-1111111a]}}
  resource: {Efa: {Enabled: true}}
  online:
    - ERROR QueueSubnetsValidator Queue.Networking.SubnetIds[1]
    - ERROR EfaPlacementGroupValidator Resource.Networking.PlacementGroup
no security group of an EFA queue names itself:
  head: &own {Networking: {SecurityGroups: [sg-0a1b2c3d]}}
  queue: *own
  resource: *efa
  online: [ERROR EfaSecurityGroupValidator Queue.Networking.SecurityGroups]
a security group that names itself:
  head: *own
  queue: *own
  resource: *efa
  aws:
    DescribeSecurityGroups:
      SecurityGroupInfo:
        - {GroupId: sg-0a1b2c3d, IpPermissions: &self [{IpProtocol: "-1", Groups: [{GroupId: sg-0a1b2c3d}]}], IpPermissionsEgress: *self}

a placement group has both Id and Name:
  queue: {Networking: {PlacementGroup: {Id: near, Name: near}}}
  offline: [ERROR PlacementGroupNamingValidator Queue.Networking.PlacementGroup.Id]
a placement group is named and disabled:
  resource: {Networking: {PlacementGroup: {Enabled: false, Name: near}}}
  offline: [ERROR PlacementGroupNamingValidator Resource.Networking.PlacementGroup.Enabled]
a placement group that does not exist:
  queue: {Networking: {PlacementGroup: {Name: near}}}
  missing: [near]
  online: [ERROR PlacementGroupNamingValidator Queue.Networking.PlacementGroup]
a placement group spans zones:
  types: [c5.xlarge]
  queue: {Networking: {<<: [*zones, *placed]}}
  online: [ERROR MultiAzPlacementGroupValidator Queue.Networking.PlacementGroup]
a burstable type is put in a placement group:
  resource: {InstanceType: t3.large, Networking: *placed}
  online: [ERROR InstanceTypePlacementGroupValidator Resource.InstanceType]
