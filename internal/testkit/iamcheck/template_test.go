package iamcheck_test

import (
	"slices"
	"strings"
	"testing"

	"clusterform/internal/cfntemplate/evaluate"
	"clusterform/internal/check/permissions"
	"clusterform/internal/localcloud"
	"clusterform/internal/testkit/iamcheck"
)

func providerStack(t *testing.T, parameters map[string]string) *evaluate.Stack {
	t.Helper()
	stack, err := iamcheck.ProviderStack(localcloud.Region, parameters)
	if err != nil {
		t.Fatal(err)
	}
	return stack
}

func TestTheRoleCanBeExtendedAndBounded(t *testing.T) {
	const first, second, limit = iamARN + "policy/first", iamARN + "policy/second", iamARN + "policy/limit"
	plain := providerStack(t, nil)
	stack := providerStack(t, map[string]string{"AdditionalPolicyArns": first + "," + second, "RolePermissionsBoundary": limit})
	before, after := plain.Resources["Role"].Properties, stack.Resources["Role"].Properties
	if want := append(evaluate.List(before["ManagedPolicyArns"]), first, second); !slices.Equal(evaluate.List(after["ManagedPolicyArns"]), want) {
		t.Errorf("the role's policies are %v, want %v", after["ManagedPolicyArns"], want)
	}
	if before["PermissionsBoundary"] != nil || after["PermissionsBoundary"] != limit {
		t.Errorf("the boundary is %v by default, and %v with the parameter", before["PermissionsBoundary"], after["PermissionsBoundary"])
	}
	if arn := stack.Outputs["RoleArn"]; !strings.HasPrefix(arn, iamARN+"role/") || arn != stack.Resources["Function"].Properties["Role"] {
		t.Errorf("the output RoleArn is %s", arn)
	}
}

func TestWithASuppliedRoleNothingIsMadeInIAM(t *testing.T) {
	const arn = iamARN + "role/platform/clusterform"
	stack := providerStack(t, map[string]string{"RoleArn": arn, "ApiIds": "first"})
	for id, resource := range stack.Resources {
		if strings.HasPrefix(resource.Type, "AWS::IAM::") {
			t.Errorf("the stack has %s", id)
		}
	}
	if role := stack.Resources["Function"].Properties["Role"]; role != arn || stack.Outputs["RoleArn"] != arn {
		t.Errorf("the function's role is %s, and the output %s", role, stack.Outputs["RoleArn"])
	}
}

func TestTheDefaultsThatTheCLIKeepsAreTheTemplates(t *testing.T) {
	defaults := providerStack(t, nil).Parameters
	for name := range everyParameter {
		if got, want := permissions.Defaults()[name], defaults[name]; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestListsOfAnyLengthFitTheFunctionsEnvironment(t *testing.T) {
	const limit = 4096
	arn := iamARN + "policy/" + strings.Repeat("p", 64)
	for entries := 1; entries*len(arn) < limit-entries; entries += 7 {
		list := strings.Join(slices.Repeat([]string{arn}, entries), ",")
		function := providerStack(t, map[string]string{"AttachablePolicyArns": list, "RequiredPermissionsBoundary": arn}).Resources["Function"]
		size := 0
		for name, value := range function.Properties["Environment"].(map[string]any)["Variables"].(map[string]any) {
			size += len(name) + len(evaluate.Text(value)) + len(`"":"",`)
		}
		if size > limit {
			t.Fatalf("with %d entries the environment has %d bytes", entries, size)
		}
	}
}
