custom settings replace those of the cluster:
  slurm: {CustomSlurmSettings: [{MinJobAge: 60}, {suspendtime: 60}]}
  queue: {CustomSlurmSettings: {MaxTime: 60, State: DOWN}}
  resource: {CustomSlurmSettings: {Weight: 5}}
  offline:
    - ERROR CustomSlurmSettingsValidator Slurm.CustomSlurmSettings[1].suspendtime
    - ERROR CustomSlurmSettingsValidator Queue.CustomSlurmSettings.State
    - ERROR CustomSlurmSettingsValidator Resource.CustomSlurmSettings.Weight
a partition and accounting of the user's own:
  slurm: {CustomSlurmSettings: [{PartitionName: local, SuspendTime: 60}, {AccountingStorageHost: db}]}
accounting settings beside a database:
  slurm:
    CustomSlurmSettings: [{AccountingStorageHost: db}]
    Database: &database {Uri: "db.example:3306", UserName: slurm, PasswordSecretArn: "arn:aws:secretsmanager:us-east-1:123456789012:secret:db"}
  offline: ["ERROR CustomSlurmSettingsValidator Slurm.CustomSlurmSettings[0].AccountingStorageHost"]
a custom node is named like the cluster's:
  slurm: {CustomSlurmSettings: [{NodeName: lab-st-1, CPUs: 4}]}
  offline: ["ERROR CustomSlurmNodeNamesValidator Slurm.CustomSlurmSettings[0].NodeName"]
custom settings are given beside an include file:
  slurm: {CustomSlurmSettings: [{MinJobAge: 60}], CustomSlurmSettingsIncludeFile: "s3://near/script"}
  offline: [ERROR CustomSlurmSettingsIncludeFileOnlyValidator Slurm.CustomSlurmSettingsIncludeFile]
static nodes that come no sooner than dynamic ones:
  resource: {MinCount: 1, StaticNodePriority: 1000}
  offline: [WARNING SlurmNodePrioritiesWarningValidator Resource.StaticNodePriority]
static nodes alone:
  resource: {MinCount: 10, StaticNodePriority: 1000}

the database's address has a scheme:
  slurm: {Database: {<<: *database, Uri: "mysql://db.example"}}
  offline: [ERROR DatabaseUriValidator Slurm.Database.Uri]
a database's port out of range:
  slurm: {Database: {<<: *database, Uri: "db.example:65536"}}
  offline: [ERROR DatabaseUriValidator Slurm.Database.Uri]
a database's address without a port:
  slurm: {Database: {<<: *database, Uri: "[2001:db8::1]"}}
  offline: [INFO DatabaseUriValidator Slurm.Database.Uri]
accounting is set up twice, and without a munge key:
  slurm: {Database: *database, ExternalSlurmdbd: {Host: dbd.example}}
  offline:
    - ERROR ExternalSlurmdbdVsDatabaseIncompatibility Slurm.ExternalSlurmdbd
    - ERROR ExternalSlurmdbdRequiresCustomMungeKey Slurm.MungeKeySecretArn
    - WARNING ExternalSlurmdbdTrafficNotEncrypted Slurm.ExternalSlurmdbd

a script is a local path:
  head: {CustomActions: {OnNodeStart: {Script: /opt/setup.sh}}}
  offline: [ERROR AsyncTimedUrlValidator HeadNode.CustomActions.OnNodeStart.Script]
scripts in S3, of which one is missing:
  queue:
    Iam: {S3Access: [{BucketName: near}, {BucketName: far}]}
    CustomActions: {OnNodeConfigured: {Sequence: [{Script: "s3://near/script"}, {Script: "s3://far/script"}, {Script: "s3://near/gone"}]}}
  online: ["WARNING AsyncTimedUrlValidator Queue.CustomActions.OnNodeConfigured.Sequence[2].Script"]
a script without a key:
  head: {CustomActions: {OnNodeUpdated: {Script: "s3://near/"}}}
  offline: [ERROR AsyncTimedUrlValidator HeadNode.CustomActions.OnNodeUpdated.Script]
the cookbook is served without TLS:
  config: {DevSettings: {Cookbook: {ChefCookbook: "http://127.0.0.1/cookbook.tgz"}}}
  offline: [ERROR UrlValidator DevSettings.Cookbook.ChefCookbook]
a package that is not there:
  config: {DevSettings: {NodePackage: "s3://near/gone"}}
  online: [WARNING UrlValidator DevSettings.NodePackage]
an own bucket:
  config: {CustomS3Bucket: near}
an own bucket in another region, without versions:
  config: {CustomS3Bucket: far}
  online: [ERROR S3BucketValidator CustomS3Bucket, ERROR S3BucketRegionValidator CustomS3Bucket]
