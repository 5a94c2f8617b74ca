package iamcheck

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"clusterform/internal/cfntemplate/evaluate"
	"clusterform/internal/cfntemplate/shortform"
	"clusterform/internal/localcloud"
)

// Provider returns the role of template.yaml, deployed in a region of the local cloud with the given parameters.
func Provider(region string, parameters map[string]string) (*Role, error) {
	root, err := moduleRoot()
	if err != nil {
		return nil, err
	}
	body, err := os.ReadFile(filepath.Join(root, "template.yaml"))
	if err != nil {
		return nil, err
	}
	// The evaluator makes names up. These two must be the ones that the local cloud's calls use.
	body = []byte(strings.NewReplacer(
		"!GetAtt Function.Arn", localcloud.FunctionARN,
		"!GetAtt ConfigBucket.Arn", `"arn:*:s3:::`+localcloud.ConfigBucket+`"`,
		"${ConfigBucket.Arn}", "arn:*:s3:::"+localcloud.ConfigBucket,
	).Replace(string(body)))
	if body, err = shortform.Expand(body); err != nil {
		return nil, fmt.Errorf("read template.yaml: %w", err)
	}
	deployed, err := evaluate.Evaluate(evaluate.Input{
		StackID: evaluate.StackID(localcloud.Account, region, "clusterform", ""), Body: string(body), Parameters: parameters,
	})
	if err != nil {
		return nil, fmt.Errorf("evaluate template.yaml: %w", err)
	}
	resources := map[string]localcloud.Resource{}
	for id, r := range deployed.Resources {
		resources[id] = localcloud.Resource{Type: r.Type, PhysicalID: r.PhysicalID, Properties: r.Properties}
	}
	return RoleOf(resources, "Function")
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
			role := &Role{Name: id}
			return role, role.collect(resource, resources)
		}
	}
	return nil, fmt.Errorf("the stack has no function %s with a role of its own", function)
}

// collect gathers the policies that a role's resource holds or lists, and those that name it.
func (r *Role) collect(role localcloud.Resource, resources map[string]localcloud.Resource) error {
	var failures []error
	for _, inline := range evaluate.List(role.Properties["Policies"]) {
		entry, _ := inline.(map[string]any)
		failures = append(failures, r.add(entry["PolicyDocument"], false))
	}
	for _, policy := range resources {
		document := policy.Properties["PolicyDocument"]
		switch {
		case document == nil:
		case lists(role.Properties["ManagedPolicyArns"], policy.PhysicalID):
			failures = append(failures, r.add(document, true))
		case lists(policy.Properties["Roles"], role.PhysicalID), lists(policy.Properties["RoleName"], role.PhysicalID):
			failures = append(failures, r.add(document, false))
		}
	}
	return errors.Join(failures...)
}

func lists(property any, id string) bool {
	for _, item := range evaluate.List(property) {
		if item == id {
			return true
		}
	}
	return false
}
