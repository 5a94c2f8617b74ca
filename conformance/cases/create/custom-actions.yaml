# Single scripts and sequences for every node and event, with arguments that a shell would misread.
Image:
  Os: alinux2023
HeadNode:
  InstanceType: c6g.xlarge
  Networking:
    SubnetId: subnet-0a1b2c3d4e5f6000a
  Ssh:
    KeyName: operators
  CustomActions:
    OnNodeStart:
      Script: s3://lab-scripts/start.sh
      Args: ["two words", "${HOME}", "it's \"quoted\"", "line\nbreak", "200", ""]
    OnNodeConfigured:
      Sequence:
        - {Script: s3://lab-scripts/users.sh, Args: [--all]}
        - {Script: s3://lab-scripts/modules.sh}
    OnNodeUpdated:
      Script: s3://lab-scripts/refresh.sh
  Iam:
    S3Access:
      - {BucketName: lab-scripts}
      - {BucketName: lab-data, KeyName: inputs/*}
      - {BucketName: lab-data, KeyName: results/*, EnableWriteAccess: true}
LoginNodes:
  Pools:
    - Name: shells
      InstanceType: t4g.large
      Count: 1
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      CustomActions:
        OnNodeStart:
          Sequence:
            - {Script: s3://lab-scripts/start.sh, Args: [login]}
        OnNodeConfigured: {Script: s3://lab-scripts/banner.sh, Args: [Welcome]}
        OnNodeUpdated: {Script: s3://lab-scripts/refresh.sh}
Scheduling:
  Scheduler: slurm
  SlurmSettings:
    CustomSlurmSettingsIncludeFile: s3://lab-scripts/slurm.conf
  SlurmQueues:
    - Name: work
      Networking:
        SubnetIds: [subnet-0a1b2c3d4e5f6000a]
      CustomActions:
        OnNodeStart: {Script: s3://lab-scripts/start.sh, Args: [compute]}
        OnNodeConfigured:
          Sequence:
            - {Script: s3://lab-scripts/modules.sh}
      Iam:
        S3Access:
          - {BucketName: lab-data, KeyName: results/*, EnableWriteAccess: true}
      ComputeResources:
        - Name: graviton
          InstanceType: c7g.2xlarge
SharedStorage:
  - Name: staging
    MountDir: /staging
    StorageType: FsxLustre
    FsxLustreSettings:
      StorageCapacity: 1200
      ImportPath: s3://lab-data
      ExportPath: s3://lab-data/results
      ImportedFileChunkSize: 4096
      AutoImportPolicy: NEW_CHANGED
