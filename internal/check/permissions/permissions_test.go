package permissions_test

import (
	"slices"
	"testing"

	"clusterform/internal/check/permissions"
	"clusterform/internal/document"
)

const (
	ssmPolicy = "arn:*:iam::aws:policy/AmazonSSMManagedInstanceCore"
	iamARN    = "arn:aws:iam::123456789012:"
)

func parse(t *testing.T, text string) *document.Node {
	t.Helper()
	config, err := document.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestOverrides(t *testing.T) {
	for name, c := range map[string]struct {
		cluster        permissions.Cluster
		config, want   string
		indirectNeedOf []string
	}{
		"what is always allowed": {config: `
HeadNode: {Iam: {AdditionalIamPolicies: [{Policy: "arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"}, {Policy: "arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy"}]}}
Iam: {ResourcePrefix: /parallelcluster/team/a, PermissionsBoundary: b, Roles: {LambdaFunctionsRole: "` + iamARN + `role/parallelcluster/f"}}`},
		"policies, once each and after the default": {config: `
HeadNode: {Iam: {AdditionalIamPolicies: [{Policy: a}]}}
Scheduling: {SlurmQueues: [{Iam: {AdditionalIamPolicies: [{Policy: a}, {Policy: b}]}}]}
LoginNodes: {Pools: [{Iam: {AdditionalIamPolicies: [{Policy: c}]}}]}`,
			want: "AttachablePolicyArns=" + ssmPolicy + ",a,b,c"},
		"roles, unless a path covers them": {config: `
Iam: {ResourcePrefix: /hpc/team, Roles: {LambdaFunctionsRole: "` + iamARN + `role/hpc/f"}}
HeadNode: {Iam: {InstanceProfile: head}}
Scheduling: {SlurmQueues: [{Iam: {InstanceRole: "` + iamARN + `role/q"}}, {Iam: {InstanceProfile: passed-by-the-head-node}}]}`,
			want: "AdditionalIamPaths=/hpc/ PassableRoleArns=" + iamARN + "role/q", indirectNeedOf: []string{"HeadNode.Iam.InstanceProfile"}},
		"buckets, where a writable one is readable": {
			cluster: permissions.Cluster{SourceBucket: "source", CopiesBucket: "copies"}, config: `
CustomS3Bucket: own
HeadNode:
  Iam: {S3Access: [{BucketName: read-by-the-node}]}
  CustomActions: {OnNodeStart: {Script: "s3://import/a.sh"}, OnNodeUpdated: {Sequence: [{Script: "s3://scripts/b.sh"}, {Script: "https://example.com/c"}]}}
SharedStorage: [{FsxLustreSettings: {ImportPath: "s3://import/x", DataRepositoryAssociations: [{DataRepositoryPath: "s3://linked"}]}}]`,
			want: "ReadableBuckets=source,scripts WritableBuckets=copies,own,import,linked"},
		"keys of new storage": {config: `
SharedStorage:
  - EbsSettings: {KmsKeyId: "1234"}
  - EfsSettings: {KmsKeyId: "arn:aws:kms:eu-west-1:210987654321:key/5"}
  - EfsSettings: {KmsKeyId: alias/aws/elasticfilesystem}
  - FsxLustreSettings: {KmsKeyId: alias/team}
  - EbsSettings: {KmsKeyId: "6", VolumeId: vol-1}`,
			want:           "KmsKeyArns=arn:*:kms:*:*:key/1234,arn:aws:kms:eu-west-1:210987654321:key/5",
			indirectNeedOf: []string{"SharedStorage[3].FsxLustreSettings.KmsKeyId"}},
		"a nested template by host": {
			config: `AdditionalResources: https://my.templates.s3.eu-west-1.amazonaws.com/extra.yaml`,
			want:   "ReadableBuckets=my.templates", indirectNeedOf: []string{"AdditionalResources"}},
		"a nested template by path": {
			config: `AdditionalResources: https://s3.amazonaws.com/templates/extra.yaml`,
			want:   "ReadableBuckets=templates", indirectNeedOf: []string{"AdditionalResources"}},
		"an API builds with its own role": {
			cluster: permissions.Cluster{APIURL: "https://abc123-vpce-01.execute-api.us-east-1.amazonaws.com/prod", Topic: "topic"}, config: `
Iam: {ResourcePrefix: /hpc/}
HeadNode: {Iam: {AdditionalIamPolicies: [{Policy: a}]}}
SharedStorage: [{EbsSettings: {KmsKeyId: "1"}}]`,
			want: "AdditionalIamPaths=/hpc/ ApiIds=abc123 NotificationTopicArns=topic"},
		"an API behind a role":      {cluster: permissions.Cluster{APIURL: "https://example.com", APIRole: "role"}, config: `{}`, want: "ApiRoleArns=role"},
		"an API behind a host name": {cluster: permissions.Cluster{APIURL: "https://example.com"}, config: `{}`, indirectNeedOf: []string{"ApiUrl"}},
		"values of the wrong kind":  {config: `{HeadNode: [], Iam: 1, CustomS3Bucket: null, SharedStorage: [a], Scheduling: {SlurmQueues: {}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			c.cluster.Partition, c.cluster.Account, c.cluster.Region, c.cluster.Config = "*", "*", "*", parse(t, c.config)
			needs := c.cluster.Needs()
			if got := permissions.Overrides(needs).String(); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			var indirect []string
			for _, need := range needs {
				if need.Indirect {
					indirect = append(indirect, need.Path)
				}
			}
			if !slices.Equal(indirect, c.indirectNeedOf) {
				t.Errorf("indirect needs: got %s, want %s", indirect, c.indirectNeedOf)
			}
		})
	}
}

func TestAnUpdateNeedsOnlyWhatItAdds(t *testing.T) {
	const policy = `Iam: {AdditionalIamPolicies: [{Policy: p}]}`
	deployed := parse(t, `{HeadNode: {`+policy+`}, Scheduling: {SlurmQueues: [{Name: a}, {Name: b, `+policy+`}]}}`)
	cluster := permissions.Cluster{
		Name: "hpc", Config: parse(t, `{HeadNode: {`+policy+`}, Scheduling: {SlurmQueues: [{Name: b, `+policy+`}, {Name: a, `+policy+`}]}}`),
	}
	needs := cluster.NeedsBeyond(deployed)
	if len(needs) != 1 || needs[0].Path != "Scheduling.SlurmQueues[1].Iam.AdditionalIamPolicies[0].Policy" {
		t.Errorf("got %+v, want the policy of queue a", needs)
	}
}
