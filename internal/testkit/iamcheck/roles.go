package iamcheck

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"clusterform/internal/cfntemplate/evaluate"
	"clusterform/internal/localcloud"
)

// EveryParameter sets each parameter of template.yaml that opens or narrows its role.
func EveryParameter() map[string]string {
	at := scope{localcloud.Region}
	iam := at.global("iam", "")
	return map[string]string{
		"ExportName": "hpc", "ClusterNamePrefix": "hpc",
		"AttachablePolicyArns":        iam + "policy/first," + iam + "policy/second",
		"AdditionalIamPaths":          "/first/,/second/",
		"PassableRoleArns":            iam + "role/first," + iam + "role/second",
		"RequiredPermissionsBoundary": iam + "policy/boundary",
		"ReadableBuckets":             "read-first,read-second", "WritableBuckets": "write-first,write-second",
		"KmsKeyArns": at.regional("kms", "key/1"), "NotificationTopicArns": at.regional("sns", "hpc"),
		"ApiIds": "first,second", "ApiRoleArns": iam + "role/api",
	}
}

// ProviderStack returns template.yaml, deployed in a region of the local cloud with the given parameters.
func ProviderStack(region string, parameters map[string]string) (*evaluate.Stack, error) {
	at := scope{region}
	bucket := "arn:*:s3:::" + localcloud.ConfigBucket
	// The evaluator makes up attributes that are no ARNs. The first three must be what the local cloud's calls use.
	arns := []string{
		"!GetAtt Function.Arn", localcloud.FunctionARN,
		"!GetAtt ConfigBucket.Arn", `"` + bucket + `"`,
		"${ConfigBucket.Arn}", bucket,
		"!GetAtt LogGroup.Arn", `"` + at.regional("logs", "log-group:clusterform:*") + `"`,
		"!GetAtt FailedEvents.Arn", at.regional("sqs", "clusterform"),
	}
	for name := range strings.FieldsSeq("OperatePolicy BucketsPolicy NodesPolicy ServicesPolicy RolesPolicy ApiPolicy") {
		arns = append(arns, "!Ref "+name, `"`+at.global("iam", "policy/clusterform-"+name+"-*")+`"`)
	}
	return deploy("template.yaml", region, parameters, arns...)
}

// Provider returns the role of ProviderStack.
func Provider(region string, parameters map[string]string) (*Role, error) {
	deployed, err := ProviderStack(region, parameters)
	if err != nil {
		return nil, err
	}
	resources := map[string]localcloud.Resource{}
	for id, r := range deployed.Resources {
		resources[id] = localcloud.Resource{Type: r.Type, PhysicalID: r.PhysicalID, Properties: r.Properties}
	}
	return RoleOf(resources, "Function")
}

// Boundary returns the policy of examples/boundary.yaml, as a role that has no other.
func Boundary(region string, parameters map[string]string) (*Role, error) {
	deployed, err := deploy("examples/boundary.yaml", region, parameters)
	if err != nil {
		return nil, err
	}
	role := &Role{Name: "the boundary"}
	return role, role.add("Boundary", deployed.Resources["Boundary"].Properties["PolicyDocument"], true)
}

// deploy evaluates one of the module's templates, after replacing each old text with its new one.
func deploy(path, region string, parameters map[string]string, oldAndNew ...string) (*evaluate.Stack, error) {
	root, err := moduleRoot()
	if err != nil {
		return nil, err
	}
	body, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		return nil, err
	}
	deployed, err := evaluate.Evaluate(evaluate.Input{
		StackID: evaluate.StackID(localcloud.Account, region, "clusterform", ""), Parameters: parameters,
		Body: strings.NewReplacer(oldAndNew...).Replace(string(body)),
	})
	if err != nil {
		return nil, fmt.Errorf("evaluate %s: %w", path, err)
	}
	return deployed, nil
}

// moduleRoot is found from the working directory, which in a test is the package's.
func moduleRoot() (string, error) {
	directory, err := os.Getwd()
	for ; err == nil && directory != filepath.Dir(directory); directory = filepath.Dir(directory) {
		if _, err := os.Stat(filepath.Join(directory, "go.mod")); err == nil {
			return directory, nil
		}
	}
	return "", errors.Join(errors.New("found no go.mod above the working directory"), err)
}

// RoleOf returns the role that a stack gives to the Lambda function with a logical id.
func RoleOf(resources map[string]localcloud.Resource, function string) (*Role, error) {
	arn := evaluate.Text(resources[function].Properties["Role"])
	for id, resource := range resources {
		if resource.Type == "AWS::IAM::Role" && strings.HasSuffix(arn, "/"+resource.PhysicalID) {
			return RoleNamed(resources, id)
		}
	}
	return nil, fmt.Errorf("the stack has no function %s with a role of its own", function)
}

// RoleNamed returns the role with a logical id: the stack's policies that it holds or lists, and those that name it.
func RoleNamed(resources map[string]localcloud.Resource, id string) (*Role, error) {
	r, role := &Role{Name: id}, resources[id]
	var failures []error
	for _, inline := range evaluate.List(role.Properties["Policies"]) {
		entry, _ := inline.(map[string]any)
		failures = append(failures, r.add(evaluate.Text(entry["PolicyName"]), entry["PolicyDocument"], false))
	}
	for _, policy := range resources {
		document := policy.Properties["PolicyDocument"]
		switch {
		case document == nil:
		case lists(role.Properties["ManagedPolicyArns"], policy.PhysicalID):
			failures = append(failures, r.add(policy.PhysicalID, document, true))
		case lists(policy.Properties["Roles"], role.PhysicalID):
			failures = append(failures, r.add(evaluate.Text(policy.Properties["PolicyName"]), document, false))
		}
	}
	return r, errors.Join(failures...)
}

func lists(property any, id string) bool {
	for _, item := range evaluate.List(property) {
		if item == id {
			return true
		}
	}
	return false
}
