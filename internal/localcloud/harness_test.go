package localcloud_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/clock"
	"clusterform/internal/localcloud"
)

// world is a cloud, its clock, and a client for its stack "hpc".
type world struct {
	*localcloud.Cloud
	t     *testing.T
	clock *clock.Simulated
	cfn   *cfn.Client
}

var hpc = aws.String("hpc")

func start(t *testing.T) *world {
	t.Parallel()
	timer := clock.NewSimulated(time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC))
	cloud := localcloud.New(timer)
	t.Cleanup(cloud.Close)
	return &world{Cloud: cloud, t: t, clock: timer, cfn: cfn.NewFromConfig(cloud.Config())}
}

func (w *world) wait(d time.Duration) { w.ok(nil, w.clock.Sleep(w.t.Context(), d)) }

// ok takes an SDK call's two results.
func (w *world) ok(_ any, err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) refused(err error, text string) {
	w.t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		w.t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func (w *world) equal(got, want any) {
	w.t.Helper()
	if !reflect.DeepEqual(got, want) {
		w.t.Fatalf("got %#v, want %#v", got, want)
	}
}

// design is what varies between a test cluster's templates.
type design struct{ wait, userData, nodes string }

var first = design{wait: "Wait1", userData: "boot", nodes: "2"}

func (w *world) template(d design) *string {
	key := "login-" + d.nodes
	w.Put(localcloud.ConfigBucket, key, fmt.Appendf(nil, `{
		"Resources": {
			"Balancer": {"Type": "AWS::ElasticLoadBalancingV2::LoadBalancer"},
			"Group": {"Type": "AWS::AutoScaling::AutoScalingGroup", "Properties": {"DesiredCapacity": %s}}},
		"Outputs": {"Group": {"Value": {"Ref": "Group"}}}}`, d.nodes))
	return new(fmt.Sprintf(`{
		"Resources": {
			"Launch": {"Type": "AWS::EC2::LaunchTemplate", "Properties": {"LaunchTemplateData": {"InstanceType": "t3.large", "UserData": %q}}},
			"HeadNode": {"Type": "AWS::EC2::Instance", "Properties": {"LaunchTemplate": {"LaunchTemplateId": {"Ref": "Launch"}}}},
			"Role": {"Type": "AWS::IAM::Role", "Properties": {"Path": "/parallelcluster/", "ManagedPolicyArns": ["arn:own"]}},
			"Logs": {"Type": "AWS::Logs::LogGroup", "DeletionPolicy": "Retain"},
			%q: {"Type": "AWS::CloudFormation::WaitCondition"},
			"Login": {"Type": "AWS::CloudFormation::Stack", "Properties": {
				"TemplateURL": "https://%s.s3.us-east-1.amazonaws.com/%s",
				"Tags": [{"Key": "parallelcluster:login-nodes-pool", "Value": "login"}]}}},
		"Outputs": {"Group": {"Value": {"Fn::GetAtt": "Login.Outputs.Group"}}}}`, d.userData, d.wait, localcloud.ConfigBucket, key))
}

var capabilities = []types.Capability{types.CapabilityCapabilityIam}

func (w *world) createInput() *cfn.CreateStackInput {
	return &cfn.CreateStackInput{
		StackName: hpc, TemplateBody: w.template(first), Capabilities: capabilities, ClientRequestToken: aws.String("create"),
		Tags: []types.Tag{{Key: aws.String("parallelcluster:version"), Value: aws.String("3.14.2")}},
	}
}

func (w *world) create() { w.ok(w.cfn.CreateStack(w.t.Context(), w.createInput())) }

func (w *world) deploy() *world {
	w.create()
	w.settleAt("CREATE_COMPLETE")
	return w
}

func (w *world) update(d design) error {
	_, err := w.cfn.UpdateStack(w.t.Context(), &cfn.UpdateStackInput{StackName: hpc, TemplateBody: w.template(d), Capabilities: capabilities})
	return err
}

func (w *world) remove(mode types.DeletionMode) error {
	_, err := w.cfn.DeleteStack(w.t.Context(), &cfn.DeleteStackInput{StackName: hpc, DeletionMode: mode})
	return err
}

func (w *world) stack() localcloud.Stack {
	stack, _ := w.Stack("hpc")
	return stack
}

func (w *world) settleAt(status string) {
	w.t.Helper()
	w.Settle()
	w.equal(w.stack().Status, status)
}

// events returns a stack's events, oldest first.
func (w *world) events(stack string) []types.StackEvent {
	var events []types.StackEvent
	for pages := cfn.NewDescribeStackEventsPaginator(w.cfn, &cfn.DescribeStackEventsInput{StackName: &stack}); pages.HasMorePages(); {
		page, err := pages.NextPage(w.t.Context())
		w.ok(page, err)
		for _, event := range page.StackEvents {
			events = append([]types.StackEvent{event}, events...)
		}
	}
	return events
}

// statuses returns those that the stack itself has been in, joined by spaces.
func (w *world) statuses() string {
	var statuses []string
	for _, event := range w.events(w.stack().ID) {
		if *event.LogicalResourceId == "hpc" {
			statuses = append(statuses, string(event.ResourceStatus))
		}
	}
	return strings.Join(statuses, " ")
}

func second[T any](_ T, err error) error { return err }
