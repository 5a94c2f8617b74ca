no Version for a new cluster:
  unchosen: true
  offline: [ADVICE VersionValidator]
a one-letter name:
  name: a
  offline: [ADVICE ClusterNameValidator]
a bootstrap time-out that no parent stack waits for:
  config: {DevSettings: {Timeouts: {HeadNodeBootstrapTimeout: 3601}}}
  offline: [ADVICE ServiceTimeoutValidator DevSettings.Timeouts.HeadNodeBootstrapTimeout]
a script that the pool's role cannot read:
  pool:
    CustomActions: &script {OnNodeStart: {Script: "s3://near/script"}}
    Iam:
      AdditionalIamPolicies: [{Policy: "arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"}]
  offline: [ADVICE ScriptAccessValidator Pool.CustomActions.OnNodeStart.Script]
a script outside the queue's S3Access:
  queue: {CustomActions: *script, Iam: {S3Access: [{BucketName: near, KeyName: "data/*"}, {BucketName: far}]}}
  offline: [ADVICE ScriptAccessValidator Queue.CustomActions.OnNodeStart.Script]
scripts that the nodes may be able to read:
  head: {CustomActions: *script, Iam: {S3Access: [{BucketName: "ne*", KeyName: "scr?pt"}]}}
  queue: {CustomActions: *script, Iam: {AdditionalIamPolicies: [{Policy: "arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"}]}}
  pool: {CustomActions: *script, Iam: {InstanceRole: "arn:aws:iam::123456789012:role/login"}}
a placeholder of another tool:
  config: {Tags: [{Key: cluster, Value: "{{ ClusterName }}"}]}
  offline: ["ADVICE PlaceholderValidator Tags[0].Value"]
managed EFS and a zone that only login nodes use:
  head: {SharedStorageType: Efs}
  pool: &away {Networking: {SubnetIds: [subnet-0000000b]}}
  online: ["ADVICE LoginNodesEfsValidator Pool.Networking.SubnetIds[0]"]
existing EFS without a mount target for the login nodes:
  pool: *away
  storage: &existing {StorageType: Efs, EfsSettings: {FileSystemId: fs-0a1b2c3d}}
  aws: {DescribeMountTargets: {MountTargets: [{MountTargetId: fsmt-1, SubnetId: subnet-1111111a}]}}
  online: ["ADVICE LoginNodesEfsValidator Pool.Networking.SubnetIds[0]"]
existing EFS with a mount target for the login nodes:
  pool: *away
  storage: *existing
