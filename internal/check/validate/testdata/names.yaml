a sound config:
  config: {}

the cluster's name starts with a digit:
  name: 1hpc
  offline: [ERROR ClusterNameValidator]
a cluster's name of 60 characters:
  name: Abcdefghij-bcdefghijabcdefghijabcdefghijabcdefghijabcdefghij
a cluster's name of 61 characters:
  name: Abcdefghij-bcdefghijabcdefghijabcdefghijabcdefghijabcdefghijk
  offline: [ERROR ClusterNameValidator]
a cluster's name is too long for accounting:
  name: abcdefghijabcdefghijabcdefghijabcdefghijk
  slurm: {Database: {Uri: "db:3306", UserName: slurm, PasswordSecretArn: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db"}}
  offline: [ERROR ClusterNameValidator]

a queue's name has a capital:
  queue: {Name: Batch}
  offline: [ERROR NameValidator Queue.Name]
a compute resource is named default:
  resource: {Name: default}
  offline: [ERROR NameValidator Resource.Name]
a name of 25 characters:
  resource: {Name: abcdefghij-123456789-abcd}
a pool's name is too long:
  pool: {Name: abcdefghij-123456789-abcde}
  offline: [ERROR NameValidator Pool.Name]
two compute resources share a name:
  queue: {ComputeResources: [{Name: cpu, InstanceType: c5.xlarge}, {Name: cpu, InstanceType: m5.xlarge}]}
  offline: ["ERROR DuplicateNameValidator Queue.ComputeResources[1].Name"]
one file system is mounted twice:
  config:
    SharedStorage:
      - {Name: one, MountDir: /one, StorageType: Efs, EfsSettings: {FileSystemId: fs-0a1b2c3d}}
      - {Name: two, MountDir: /two, StorageType: Efs, EfsSettings: {FileSystemId: fs-0a1b2c3d}}
  offline: ["ERROR DuplicateNameValidator SharedStorage[1].EfsSettings.FileSystemId"]
there are eleven login pools:
  config:
    LoginNodes:
      Pools:
        - &pool {Name: a, InstanceType: m5.large, Count: 1, Networking: {SubnetIds: [subnet-0000000a]}}
        - {<<: *pool, Name: b}
        - {<<: *pool, Name: c}
        - {<<: *pool, Name: d}
        - {<<: *pool, Name: e}
        - {<<: *pool, Name: f}
        - {<<: *pool, Name: g}
        - {<<: *pool, Name: h}
        - {<<: *pool, Name: i}
        - {<<: *pool, Name: j}
        - {<<: *pool, Name: k}
  offline: [ERROR MaxCountValidator LoginNodes.Pools]

a region without the release:
  region: eu-central-2
  offline: [ERROR RegionValidator Region]
a cache in an isolated region:
  region: us-iso-east-1
  storage: {StorageType: FileCache, FileCacheSettings: {FileCacheId: fc-0a1b2c3d}}
  offline: [ERROR FeatureRegionValidator Storage.StorageType]
ONTAP in the isolated region that has it:
  region: us-iso-east-1
  storage: {StorageType: FsxOntap, FsxOntapSettings: {VolumeId: fsvol-0a1b2c3d4e5f60001}}

tags at every level:
  config: {Tags: [{Key: team, Value: a}]}
  queue: {Tags: [{Key: team, Value: b}]}
  resource: {Tags: [{Key: team, Value: c}, {Key: other, Value: d}]}
  offline: ["WARNING ComputeResourceTagsValidator Queue.Tags[0]", "WARNING ComputeResourceTagsValidator Resource.Tags[0]"]
logs are rotated and not sent:
  config: {Monitoring: {Logs: {CloudWatch: {Enabled: false}}}}
  offline: [WARNING LogRotationValidator Monitoring.Logs.Rotation.Enabled]
detailed monitoring:
  config: {Monitoring: {DetailedMonitoring: true}}
  offline: [WARNING DetailedMonitoringValidator Monitoring.DetailedMonitoring]
a Chef switch is neither true nor false:
  config: {DevSettings: {Cookbook: {ExtraChefAttributes: '{"cluster": {"in_place_update_on_fleet_enabled": "no"}}'}}}
  offline: [ERROR ExtraChefAttributesValidator DevSettings.Cookbook.ExtraChefAttributes]
updates in place are off:
  config: {DevSettings: {Cookbook: {ExtraChefAttributes: '{"cluster": {"in_place_update_on_fleet_enabled": "False"}}'}}}
  offline: [WARNING ExtraChefAttributesValidator DevSettings.Cookbook.ExtraChefAttributes]
