package localcloud_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"clusterform/internal/localcloud"
)

const created = "CREATE_IN_PROGRESS CREATE_COMPLETE "

var resized = design{wait: "Wait2", userData: "boot", nodes: "3"}

func TestCreateTakesTimeAndStampsItsEvents(t *testing.T) {
	w := start(t)
	w.create()
	w.wait(59 * time.Second)
	w.equal(w.stack().Status, "CREATE_IN_PROGRESS")
	w.wait(time.Second)

	out, err := w.cfn.DescribeStacks(t.Context(), &cfn.DescribeStacksInput{StackName: hpc})
	w.ok(out, err)
	w.equal(out.Stacks[0].StackStatus, types.StackStatusCreateComplete)
	w.equal(*out.Stacks[0].Outputs[0].OutputValue, w.stack().Resources["Login/Group"].PhysicalID)
	for _, event := range w.events("hpc") {
		w.equal(*event.ClientRequestToken, "create")
	}
	w.refused(second(w.cfn.CreateStack(t.Context(), w.createInput())), "Stack [hpc] already exists")

	elsewhere := w.Config()
	elsewhere.Region = "eu-west-1"
	w.refused(second(cfn.NewFromConfig(elsewhere).DescribeStacks(t.Context(), &cfn.DescribeStacksInput{StackName: hpc})),
		"Stack with id hpc does not exist")
}

func TestCreateRefusesWhatCloudFormationDoes(t *testing.T) {
	w := start(t)
	for text, spoil := range map[string]func(*cfn.CreateStackInput){
		"Requires capabilities": func(in *cfn.CreateStackInput) { in.Capabilities = nil },
		"'stackName'":           func(in *cfn.CreateStackInput) { in.StackName = aws.String("a_b") },
		"'clientRequestToken'":  func(in *cfn.CreateStackInput) { in.ClientRequestToken = aws.String("a/b") },
		"'templateBody'":        func(in *cfn.CreateStackInput) { *in.TemplateBody += strings.Repeat(" ", 51_200) },
		"aws: prefixed":         func(in *cfn.CreateStackInput) { in.Tags[0].Key = aws.String("aws:x") },
		"Duplicate tag":         func(in *cfn.CreateStackInput) { in.Tags = append(in.Tags, in.Tags[0]) },
		"S3 error": func(in *cfn.CreateStackInput) {
			*in.TemplateBody = strings.Replace(*in.TemplateBody, "login-2", "lost", 1)
		},
	} {
		in := w.createInput()
		spoil(in)
		w.refused(second(w.cfn.CreateStack(t.Context(), in)), text)
	}
	w.equal(len(w.Stacks()), 0)
}

func TestNestedFailureCancelsTheRestAndRollsBack(t *testing.T) {
	w := start(t)
	w.Script(localcloud.Script{Phase: localcloud.Create, Resource: "Group", Fail: "no capacity"})
	w.create()
	w.settleAt("ROLLBACK_COMPLETE")

	failures := func(stack string) (found []string) {
		for _, event := range w.events(stack) {
			if event.ResourceStatus == types.ResourceStatusCreateFailed {
				found = append(found, *event.LogicalResourceId+": "+*event.ResourceStatusReason)
			}
		}
		return found
	}
	nested := w.stack().Resources["Login"].PhysicalID
	w.equal(failures(nested)[:2], []string{"Group: no capacity", "Balancer: Resource creation cancelled"})
	w.equal(strings.HasPrefix(failures("hpc")[0], "Login: Embedded stack "+nested), true)
	w.equal(failures("hpc")[1], "HeadNode: Resource creation cancelled")
	w.refused(w.update(resized), "is in ROLLBACK_COMPLETE state and can not be updated")
}

func TestDisableRollbackStopsAtCreateFailed(t *testing.T) {
	w := start(t)
	w.Script(localcloud.Script{Phase: localcloud.Create, Resource: "Wait", Stall: time.Hour, Fail: "timed out"})
	in := w.createInput()
	in.DisableRollback = aws.Bool(true)
	w.ok(w.cfn.CreateStack(t.Context(), in))
	w.wait(time.Hour)
	w.equal(w.stack().Resources["Wait1"].Status, "CREATE_IN_PROGRESS")
	w.settleAt("CREATE_FAILED")
	w.equal(w.stack().Resources["HeadNode"].Status, "CREATE_COMPLETE")
}

func TestUpdateTouchesOnlyWhatChangedAndCleansUp(t *testing.T) {
	w := start(t).deploy()
	w.refused(w.update(first), "No updates are to be performed.")
	w.ok(nil, w.update(resized))
	w.refused(w.remove(""), "cannot be deleted while in status UPDATE_IN_PROGRESS")
	w.Settle()

	w.equal(w.statuses(), created+"UPDATE_IN_PROGRESS UPDATE_COMPLETE_CLEANUP_IN_PROGRESS UPDATE_COMPLETE")
	for path, want := range map[string]string{
		"HeadNode": "CREATE_COMPLETE", "Login/Balancer": "CREATE_COMPLETE", "Login/Group": "UPDATE_COMPLETE", "Wait2": "CREATE_COMPLETE", "Wait1": "",
	} {
		w.equal(path+w.stack().Resources[path].Status, path+want)
	}
	nested, _ := w.Stack(w.stack().Resources["Login"].PhysicalID)
	w.equal(nested.Status, "UPDATE_COMPLETE")
	w.equal(w.stack().Tags["parallelcluster:version"], "3.14.2")
}

func TestFailedCleanupShowsOnlyInTheReason(t *testing.T) {
	w := start(t).deploy()
	w.Script(localcloud.Script{Phase: localcloud.Cleanup, Resource: "Wait", Fail: "in use"})
	w.ok(nil, w.update(resized))
	w.settleAt("UPDATE_COMPLETE")
	w.equal(w.stack().Reason, "Update successful. One or more resources could not be deleted.")
}

func TestCancelledUpdateFailsToRollBackAndIsContinued(t *testing.T) {
	w := start(t).deploy()
	deployed := w.stack()
	w.Script(localcloud.Script{Phase: localcloud.Update, Resource: "AWS::AutoScaling::AutoScalingGroup", Stall: localcloud.Forever})
	w.Script(localcloud.Script{Phase: localcloud.Rollback, Resource: "Group", Fail: "still broken", Times: 1})
	w.ok(nil, w.update(resized))
	w.settleAt("UPDATE_IN_PROGRESS")

	cancel := &cfn.CancelUpdateStackInput{StackName: hpc}
	w.ok(w.cfn.CancelUpdateStack(t.Context(), cancel))
	w.refused(second(w.cfn.CancelUpdateStack(t.Context(), cancel)), "cannot be called from current stack status")
	w.settleAt("UPDATE_ROLLBACK_FAILED")
	w.equal(w.stack().Resources["Login/Group"].Reason, "still broken")

	resume := &cfn.ContinueUpdateRollbackInput{StackName: hpc, ClientRequestToken: aws.String("create")}
	w.refused(second(w.cfn.ContinueUpdateRollback(t.Context(), resume)), "TokenAlreadyExistsException")
	resume.ClientRequestToken = aws.String("continue")
	w.ok(w.cfn.ContinueUpdateRollback(t.Context(), resume))
	w.settleAt("UPDATE_ROLLBACK_COMPLETE")
	w.equal(w.stack().Template, deployed.Template)
	w.equal(w.stack().Resources["Login/Group"].Properties, deployed.Resources["Login/Group"].Properties)
	w.equal(len(w.stack().Resources), len(deployed.Resources))
}

func TestStackPolicyGuardsTheHeadNode(t *testing.T) {
	w := start(t).deploy()
	rebuilt := design{wait: "Wait1", userData: "other", nodes: "2"}
	const allow = `{"Effect": "Allow", "Action": "Update:*", "Resource": "*"}`
	w.ok(w.cfn.SetStackPolicy(t.Context(), &cfn.SetStackPolicyInput{StackName: hpc, StackPolicyBody: aws.String(
		`{"Statement": [` + allow + `, {"Effect": "Deny", "Action": ["Update:Replace"], "Resource": "LogicalResourceId/HeadNode"}]}`)}))
	w.ok(nil, w.update(rebuilt))
	w.settleAt("UPDATE_ROLLBACK_COMPLETE")
	w.equal(len(w.stack().Replaced), 0)

	w.ok(w.cfn.UpdateStack(t.Context(), &cfn.UpdateStackInput{
		StackName: hpc, TemplateBody: w.template(rebuilt), Capabilities: capabilities,
		StackPolicyDuringUpdateBody: aws.String(`{"Statement": [` + allow + `]}`),
	}))
	w.settleAt("UPDATE_COMPLETE")
	w.equal(w.stack().Replaced, []string{"HeadNode"})
}

func TestDeleteDuringCreateFreesTheName(t *testing.T) {
	w := start(t)
	w.create()
	old := w.stack().ID
	w.ok(nil, w.remove(""))
	w.settleAt("DELETE_COMPLETE")
	w.equal(w.statuses(), "CREATE_IN_PROGRESS DELETE_IN_PROGRESS DELETE_COMPLETE")
	w.equal(w.stack().Resources["Logs"].Status, "DELETE_SKIPPED")
	w.ok(w.cfn.DescribeStacks(t.Context(), &cfn.DescribeStacksInput{StackName: &old}))
	w.ok(nil, w.remove(""))
	w.equal(w.deploy().stack().ID != old, true)
}

func TestDeleteIsProtectedBouncedFailedAndForced(t *testing.T) {
	w := start(t).deploy()
	w.Protect("hpc", true)
	w.refused(w.remove(""), "TerminationProtection is enabled")
	w.Protect("hpc", false)
	w.refused(w.remove(types.DeletionModeForceDeleteStack), "DELETE_FAILED state")

	w.Script(localcloud.Script{Phase: localcloud.Delete, Bounce: "export in use", Times: 1})
	w.Script(localcloud.Script{Phase: localcloud.Delete, Resource: "Balancer", Fail: "in use"})
	w.ok(nil, w.remove(""))
	w.settleAt("CREATE_COMPLETE")
	w.equal(w.stack().Reason, "export in use")
	w.ok(nil, w.remove(""))
	w.settleAt("DELETE_FAILED")
	w.equal(w.Instances()[0].State, "terminated")
	w.ok(nil, w.remove(types.DeletionModeForceDeleteStack))
	w.settleAt("DELETE_COMPLETE")
	w.equal(w.stack().Resources["Login/Balancer"].Status, "DELETE_SKIPPED")
}

func TestEditedRoleBlocksDeleteUntilCleared(t *testing.T) {
	for outcome, blocked := range map[localcloud.EditedRoles]string{
		localcloud.RolesFail: "DELETE_FAILED", localcloud.RolesStall: "DELETE_IN_PROGRESS",
	} {
		t.Run(blocked, func(t *testing.T) {
			w := start(t).deploy()
			role, client := w.stack().Resources["Role"].PhysicalID, iam.NewFromConfig(w.Config())
			w.SetEditedRoles(outcome)
			w.AttachPolicy(role, "arn:added")
			w.ok(nil, w.remove(""))
			w.settleAt(blocked)

			attached, err := client.ListAttachedRolePolicies(t.Context(), &iam.ListAttachedRolePoliciesInput{RoleName: &role})
			w.ok(attached, err)
			w.equal(len(attached.AttachedPolicies), 2)
			w.ok(client.DetachRolePolicy(t.Context(), &iam.DetachRolePolicyInput{RoleName: &role, PolicyArn: aws.String("arn:added")}))
			calls := w.Calls()
			w.equal(calls[len(calls)-1].Resource, "arn:aws:iam::123456789012:role/parallelcluster/"+role)
			w.ok(nil, w.remove(""))
			w.settleAt("DELETE_COMPLETE")
			w.refused(second(client.ListRolePolicies(t.Context(), &iam.ListRolePoliciesInput{RoleName: &role})), "NoSuchEntity")
		})
	}
}

func TestClearScriptsFreesAStall(t *testing.T) {
	w := start(t)
	w.Script(localcloud.Script{Stack: "hpc", Phase: localcloud.Create, Resource: "HeadNode", Stall: localcloud.Forever})
	w.create()
	w.settleAt("CREATE_IN_PROGRESS")
	w.ClearScripts()
	w.settleAt("CREATE_COMPLETE")
}

func TestEventsAndResourcesArePaged(t *testing.T) {
	w := start(t)
	var resources []string
	for i := range 150 {
		resources = append(resources, fmt.Sprintf(`"R%d": {"Type": "AWS::SNS::Topic"}`, i))
	}
	w.AddStack(localcloud.StackSpec{Name: "hpc", Template: `{"Resources": {` + strings.Join(resources, ",") + `}}`})
	w.equal(len(w.events("hpc")), 302)
	w.equal(w.Count("DescribeStackEvents"), 4)
	page, err := w.cfn.ListStackResources(t.Context(), &cfn.ListStackResourcesInput{StackName: hpc})
	w.ok(page, err)
	page, err = w.cfn.ListStackResources(t.Context(), &cfn.ListStackResourcesInput{StackName: hpc, NextToken: page.NextToken})
	w.ok(page, err)
	w.equal(len(page.StackResourceSummaries), 50)
}
