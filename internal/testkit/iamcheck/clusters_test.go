package iamcheck_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clusterform/internal/builder"
	"clusterform/internal/builder/builtin"
	"clusterform/internal/clock"
	"clusterform/internal/document"
	"clusterform/internal/facts"
	"clusterform/internal/localcloud"
	"clusterform/internal/testkit/iamcheck"
)

// configs are the conformance cases, which between them use every feature, and one of them in the other partitions.
func configs(t *testing.T) map[string]*document.Node {
	t.Helper()
	paths, err := filepath.Glob("../../../conformance/cases/create/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no conformance cases: %v", err)
	}
	all := map[string]*document.Node{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if all[filepath.Base(path)], err = document.Parse(text); err != nil {
			t.Fatal(err)
		}
	}
	for _, region := range []string{"cn-north-1", "us-gov-west-1"} {
		text := strings.ReplaceAll(string(all["login-nodes.yaml"].JSON()), "arn:aws:", "arn:"+facts.Partition(region)+":")
		if all[region], err = document.Parse([]byte(text)); err != nil {
			t.Fatal(err)
		}
		all[region].Set("Region", document.NewString(region))
	}
	return all
}

// valuesOf returns the text under each occurrence of the keys.
func valuesOf(node *document.Node, keys ...string) (values []string) {
	for _, key := range keys {
		if text := node.Get(key).Scalar(); text != "" {
			values = append(values, text)
		}
	}
	for _, field := range node.Fields {
		values = append(values, valuesOf(field.Value, keys...)...)
	}
	for _, item := range node.Items {
		values = append(values, valuesOf(item, keys...)...)
	}
	return values
}

// parametersFor lists what a config names, as docs/permissions.md tells its author to.
func parametersFor(config *document.Node) map[string]string {
	prefix := config.Get("Iam", "ResourcePrefix").Scalar()
	roles := valuesOf(config, "LambdaFunctionsRole")
	for _, role := range valuesOf(config, "InstanceRole") {
		// The stack names such a role without its path.
		account, _, _ := strings.Cut(role, "/")
		roles = append(roles, account+"/"+filepath.Base(role))
	}
	return map[string]string{
		"ClusterNamePrefix":           "hpc",
		"AttachablePolicyArns":        strings.Join(valuesOf(config, "Policy"), ","),
		"AdditionalIamPaths":          prefix[:strings.LastIndex(prefix, "/")+1],
		"PassableRoleArns":            strings.Join(roles, ","),
		"RequiredPermissionsBoundary": config.Get("Iam", "PermissionsBoundary").Scalar(),
		"WritableBuckets":             config.Get("CustomS3Bucket").Scalar(),
	}
}

// create returns the stack of a new cluster, and its cloud.
func create(t *testing.T, config *document.Node) (localcloud.Stack, *localcloud.Cloud) {
	t.Helper()
	cloud := localcloud.New(clock.NewSimulated(time.Now()))
	t.Cleanup(cloud.Close)
	cfg := cloud.ConfigAs("function")
	cfg.Region = cmp.Or(config.Get("Region").Scalar(), cfg.Region)
	if bucket := config.Get("CustomS3Bucket").Scalar(); bucket != "" {
		cloud.AddBucket(localcloud.Bucket{Name: bucket, Region: cfg.Region})
	}
	plan, err := builtin.New(cfg, builtin.Options{Executable: os.DevNull}).PlanCreate(t.Context(), builder.Request{
		Name: "hpc", Region: cfg.Region, Account: localcloud.Account, Partition: facts.Partition(cfg.Region),
		Config: config, Suppress: []string{"ALL"}, Token: "create",
	})
	if err != nil {
		t.Fatal(err)
	}
	id, err := plan.Submit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	cloud.Settle()
	stack, _ := cloud.Stack(id)
	return stack, cloud
}

func TestTheRoleCanBuildEveryCluster(t *testing.T) {
	for name, config := range configs(t) {
		t.Run(name, func(t *testing.T) {
			stack, cloud := create(t, config)
			role, err := iamcheck.Provider(stack.Region, parametersFor(config))
			if err != nil {
				t.Fatal(err)
			}
			needs := append(iamcheck.OfCalls(cloud.Calls(), "function"), iamcheck.OfStack(stack)...)
			if len(needs) < 100 {
				t.Fatalf("only %d needs in a stack that is %s", len(needs), stack.Status)
			}
			if err := role.Check(needs...); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestWhatIsNotAllowedIsReported(t *testing.T) {
	role := provider(t, nil)
	queue := localcloud.Stack{Region: localcloud.Region, Resources: map[string]localcloud.Resource{"Queue": {Type: "AWS::SQS::Queue"}}}
	table := localcloud.Stack{Region: localcloud.Region, Resources: map[string]localcloud.Resource{
		"Table": {Type: "AWS::DynamoDB::Table", PhysicalID: "orders"},
	}}
	call := localcloud.Call{Caller: "function", Action: "s3:GetObject", Resource: "arn:aws:s3:::payroll/2026"}
	for want, needs := range map[string][]iamcheck.Need{
		"AWS::SQS::Queue": iamcheck.OfStack(queue),
		"table/orders":    iamcheck.OfStack(table),
		"s3:GetObject on arn:aws:s3:::payroll/2026": iamcheck.OfCalls([]localcloud.Call{call}, "function"),
	} {
		if err := role.Check(needs...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}
