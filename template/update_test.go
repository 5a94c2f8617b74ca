package template_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"clusterform/internal/document"
	"clusterform/template"
)

// update compiles a config over a deployed template, a month later and with another build of the program.
func update(t *testing.T, deployed []byte, settings *document.Node) template.Output {
	t.Helper()
	in := input(settings)
	in.Deployed, in.Now, in.Program.Key = deployed, in.Now.AddDate(0, 1, 0), "parallelcluster/newer.zip"
	out := compile(t, in)
	checkReferences(t, out)
	return out
}

func waitCondition(out template.Output) string {
	return ofType(out.Root, "AWS::CloudFormation::WaitCondition")[0].Key
}

func TestUnchangedConfigChangesOnlyTheWaitCondition(t *testing.T) {
	eachMix(t, func(t *testing.T, in template.Input) {
		created := compile(t, in)
		in.Deployed, in.Now, in.Program.Key = created.Root.Body, in.Now.AddDate(0, 1, 0), "parallelcluster/newer.zip"
		restamped := strings.ReplaceAll(string(compile(t, in).Root.Body), "20300505060708", "20300405060708")
		if restamped != string(created.Root.Body) {
			t.Error("the root template changed in more than its wait condition")
		}
	})
}

func TestWaitConditionIsAlwaysLater(t *testing.T) {
	in := input(load("plain"))
	start := in.Now
	in.Deployed = compile(t, in).Root.Body
	for _, step := range []struct {
		clock time.Duration
		want  string
	}{{900 * time.Millisecond, "060709"}, {0, "060710"}, {-time.Hour, "060711"}, {time.Hour, "070708"}} {
		in.Now = start.Add(step.clock)
		out := compile(t, in)
		if got, want := waitCondition(out), "HeadNodeWaitCondition20300405"+step.want; got != want {
			t.Errorf("at %v the wait condition is %s, want %s", step.clock, got, want)
		}
		wantValue(t, "its handle", at(resourcesOf(out.Root), waitCondition(out)+".Properties.Handle"),
			"{Ref: HeadNodeWaitConditionHandle20300405"+step.want+"}")
		in.Deployed = out.Root.Body
	}
}

// foreignTemplate is one that another tool wrote.
const foreignTemplate = `
Resources:
  CloudWatchLogGroup:
    Properties: {LogGroupName: /aws/parallelcluster/sim-202001010000}
  HeadNodeLaunchTemplate:
    Properties:
      LaunchTemplateData:
        ImageId: ami-00000000000000001
        Placement: {}
        EbsOptimized: true
        NetworkInterfaces: [{DeviceIndex: 0, NetworkInterfaceId: {Ref: HeadNodeENI}}]
        UserData: {"Fn::Base64": {"Fn::Sub": ["caf\xE9 ${A} ${!B}\n", {A: "007"}]}}
  CleanupResourcesFunction:
    Properties:
      Runtime: python3.12
      Code: {S3Bucket: artifacts, S3Key: theirs.zip}
      Role: {"Fn::GetAtt": [CleanupResourcesFunctionExecutionRole, Arn]}
`

func TestUpdateKeepsWhatAnotherToolDeployed(t *testing.T) {
	out := update(t, []byte(foreignTemplate), load("plain"))
	before, after := parse(foreignTemplate).Get("Resources"), resourcesOf(out.Root)
	for _, path := range []string{
		"HeadNodeLaunchTemplate.Properties", "CleanupResourcesFunction.Properties", "CloudWatchLogGroup.Properties.LogGroupName",
	} {
		wantValue(t, path, at(after, path), string(at(before, path).CompactJSON()))
	}
	wantValue(t, "the nodes' log group", at(headFile(t, out, "/tmp/dna.json"), "cluster.log_group_name"), "/aws/parallelcluster/sim-202001010000")
}

func TestCleanupFunctionFollowsItsRole(t *testing.T) {
	const role = "arn:aws:iam::111122223333:role/cleaner"
	out := update(t, []byte(foreignTemplate), load("plain", edits{"Iam.Roles.LambdaFunctionsRole": role}))
	wantValue(t, "the function", at(resourcesOf(out.Root), "CleanupResourcesFunction.Properties"),
		`{Runtime: python3.12, Code: {S3Bucket: artifacts, S3Key: theirs.zip}, Role: "`+role+`"}`)
}

func TestUpdateNeedsTheDeployedLaunchData(t *testing.T) {
	for _, deployed := range []string{`{"Resources": {}}`, `{"Resources": `} {
		in := input(load("plain"))
		in.Deployed = []byte(deployed)
		if _, err := template.Compile(in); err == nil || !strings.Contains(err.Error(), "deployed template") {
			t.Errorf("over %s: got %v, want a refusal", deployed, err)
		}
	}
}

func TestUpdateLeavesStorageInItsSubnets(t *testing.T) {
	created := compile(t, input(load("rich")))
	updated := update(t, created.Root.Body, load("rich", edits{firstQueue + "Networking.SubnetIds": "[subnet-1111111a]"}))
	for _, resourceType := range []string{"AWS::FSx::FileSystem", "AWS::EFS::MountTarget"} {
		for _, before := range ofType(created.Root, resourceType) {
			wantValue(t, before.Key, resourcesOf(updated.Root).Get(before.Key), string(before.Value.CompactJSON()))
		}
	}
}

func TestSecurityGroupRulesKeepTheirNumbers(t *testing.T) {
	out := compile(t, input(load("rich")))
	for _, step := range []struct{ groups, want string }{
		{"[sg-000000dd, sg-000000bb]", "0=sg-000000bb 1=? 2=sg-000000dd"},
		{"[sg-000000dd]", "1=? 2=sg-000000dd"},
		{"[sg-000000dd, sg-000000ee]", "0=sg-000000ee 1=? 2=sg-000000dd"},
	} {
		out = update(t, out.Root.Body, load("rich", edits{"Scheduling.SlurmQueues.1.Networking.SecurityGroups": step.groups}))
		var rules []string
		for _, rule := range resourcesOf(out.Root).Fields {
			if number, ok := strings.CutPrefix(rule.Key, "HeadNodeSecurityGroupComputeIngress"); ok {
				rules = append(rules, number+"="+joined(at(rule.Value, "Properties.SourceSecurityGroupId")))
			}
		}
		if got := strings.Join(rules, " "); got != step.want {
			t.Errorf("with %s the rules are %s, want %s", step.groups, got, step.want)
		}
	}
}

func replacements(t *testing.T, deployed, requested *document.Node) (found []string) {
	t.Helper()
	for _, replacement := range must(template.Replacements(input(deployed).Config, input(requested))) {
		found = append(found, strings.TrimSpace(replacement.Path+" "+replacement.Storage))
	}
	return found
}

func TestReplacementsNameTheField(t *testing.T) {
	for path, value := range (edits{
		"Image.Os":              "rhel9",
		"Image.CustomAmi":       "ami-00000001",
		"HeadNode.Image":        "{CustomAmi: ami-00000001}",
		"HeadNode.InstanceType": "m6i.xlarge",
		"HeadNode.DisableSimultaneousMultithreading": "true",
		"HeadNode.Networking.SubnetId":               "subnet-1111111a",
		"HeadNode.Networking.Proxy":                  `{HttpProxyAddress: "http://proxy:3128"}`,
		"HeadNode.Ssh.KeyName":                       "other",
		"HeadNode.LocalStorage.RootVolume":           "{Size: 300}",
		"HeadNode.Iam.InstanceProfile":               "arn:aws:iam::111122223333:instance-profile/head",
		"Iam.ResourcePrefix":                         "/elsewhere/",
		"Imds":                                       "{ImdsSupport: v1.0}",
		"Tags":                                       "[{Key: a, Value: b}]",
		"DevSettings.Cookbook.ChefCookbook":          "https://example.org/cookbook.tgz",
	}) {
		plain, changed := load("plain"), load("plain", edits{path: value})
		for _, got := range [][]string{replacements(t, plain, changed), replacements(t, changed, plain)} {
			if !slices.Equal(got, []string{path}) {
				t.Errorf("a change of %s is blamed on %q", path, got)
			}
		}
	}
}

func TestReplacements(t *testing.T) {
	const groups, kind = "HeadNode.Networking.AdditionalSecurityGroups", "HeadNode.SharedStorageType"
	for name, c := range map[string]struct {
		both, requested edits
		want            []string
	}{
		"what the head node learns through its metadata": {requested: edits{
			"HeadNode.Ssh.AllowedIps": "192.0.2.0/24", "HeadNode.Iam.InstanceRole": "arn:aws:iam::111122223333:role/head",
			"Iam.PermissionsBoundary": "arn:aws:iam::111122223333:policy/b", "SharedStorage": "[{Name: a, MountDir: /a, StorageType: Efs}]",
			"DevSettings.Timeouts.ComputeNodeBootstrapTimeout": "60", firstQueue + "Name": "other",
		}},
		"reordered tags": {
			both: edits{"Tags": "[{Key: a, Value: b}, {Key: c, Value: d}]"}, requested: edits{"Tags": "[{Key: c, Value: d}, {Key: a, Value: b}]"},
		},
		"a default written out":        {requested: edits{"HeadNode.LocalStorage.RootVolume": "{VolumeType: gp3, Iops: 3000}"}},
		"groups with one network card": {requested: edits{groups: "[sg-000000aa]"}},
		"groups with several network cards": {
			both: edits{"HeadNode.InstanceType": "p4d.24xlarge"}, requested: edits{groups: "[sg-000000aa]"}, want: []string{groups},
		},
		"two fields at once": {
			requested: edits{"HeadNode.Ssh.KeyName": "other", "Imds": "{ImdsSupport: v1.0}"}, want: []string{"HeadNode.Ssh.KeyName", "Imds"},
		},
		"the internal file system removed": {
			both: edits{kind: "Efs"}, requested: edits{kind: "Ebs"}, want: []string{kind + " internal_pcluster_shared"},
		},
		"the internal file system encrypted": {
			both: edits{kind: "Efs"}, requested: edits{"HeadNode.SharedStorageEfsSettings.Encrypted": "true"},
			want: []string{"HeadNode.SharedStorageEfsSettings internal_pcluster_shared"},
		},
	} {
		if got := replacements(t, load("plain", c.both), load("plain", c.both, c.requested)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestStackPolicies(t *testing.T) {
	const head = `Allow "Update:*" *; Deny ["Update:Replace","Update:Delete"] LogicalResourceId/HeadNode`
	out := compile(t, input(load("plain")))
	for policy, want := range map[string]string{
		out.UpdatePolicy: head,
		out.StackPolicy:  head + `; Deny ["Update:*"] LogicalResourceId/HeadNodeLaunchTemplate`,
	} {
		var statements []string
		for _, s := range parse(policy).Get("Statement").Items {
			statements = append(statements, fmt.Sprintf("%s %s %s", s.Get("Effect").Text, s.Get("Action").CompactJSON(), s.Get("Resource").Text))
		}
		if got := strings.Join(statements, "; "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
