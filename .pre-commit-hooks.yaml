- id: clusterform-validate
  name: clusterform validate
  description: Check ParallelCluster configs, and the CloudFormation templates that hold them.
  entry: clusterform validate --offline --skip-unrelated
  language: golang
  files: \.(json|ya?ml|template)$
- id: clusterform-validate-system
  name: clusterform validate
  description: The same, with the clusterform that is already installed.
  entry: clusterform validate --offline --skip-unrelated
  language: system
  files: \.(json|ya?ml|template)$
