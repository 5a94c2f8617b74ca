package roles

import (
	"slices"
	"strings"

	"clusterform/internal/aws/stack"
	"clusterform/internal/document"
)

const policyType = "AWS::IAM::Policy"

// declarations are what a stack and its nested stacks give their roles.
type declarations struct {
	resources []stack.Resource
	// templates is keyed by stack id.
	templates map[string]*document.Node
}

func (d declarations) entry(r stack.Resource) *document.Node {
	return d.templates[r.StackID].Get("Resources", r.LogicalID)
}

func (d declarations) retained(role stack.Resource) bool {
	return strings.HasPrefix(d.entry(role).Get("DeletionPolicy").Scalar(), "Retain")
}

func (d declarations) has(role stack.Resource, a Addition) bool {
	properties := d.entry(role).Get("Properties")
	isResource := slices.ContainsFunc(d.resources, func(r stack.Resource) bool { return r.PhysicalID == a.Name })
	switch a.Kind {
	case ManagedPolicy:
		return isResource || slices.ContainsFunc(properties.Get("ManagedPolicyArns").Elements(), func(arn *document.Node) bool {
			return samePolicy(literalText(arn), a.Name)
		})
	case InlinePolicy:
		named := func(policy *document.Node) bool { return policy.Get("PolicyName").Scalar() == a.Name }
		return slices.ContainsFunc(properties.Get("Policies").Elements(), named) || slices.ContainsFunc(d.resources, func(r stack.Resource) bool {
			return r.Type == policyType && named(d.entry(r).Get("Properties"))
		})
	default:
		return isResource
	}
}

// samePolicy ignores the partition, which a template leaves to CloudFormation.
func samePolicy(declared, attached string) bool {
	_, declared, _ = strings.Cut(declared, ":iam::")
	_, attached, _ = strings.Cut(attached, ":iam::")
	return declared == attached
}

// literalText joins the strings of a value that may be built with Fn::Join or Fn::Sub.
func literalText(node *document.Node) string {
	text := node.Text
	for _, item := range node.Items {
		text += literalText(item)
	}
	for _, field := range node.Fields {
		text += literalText(field.Value)
	}
	return text
}
