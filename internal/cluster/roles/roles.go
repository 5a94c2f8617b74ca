// Package roles finds and removes what was added to a stack's IAM roles outside the stack, which can block their deletion.
package roles

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/document"
)

// Type is a role's resource type.
const Type = "AWS::IAM::Role"

// Kind is a type of Addition.
type Kind string

// What IAM refuses to delete a role with.
const (
	ManagedPolicy   Kind = "managed policy"
	InlinePolicy    Kind = "inline policy"
	InstanceProfile Kind = "instance profile"
)

// Addition is something that a role has and its stack does not declare.
type Addition struct {
	Role, LogicalID string
	Kind            Kind
	// Name is an ARN for a managed policy.
	Name string
}

// Command is the AWS CLI's call that removes it.
func (a Addition) Command() string {
	action, option := "remove-role-from-instance-profile", "instance-profile-name"
	switch a.Kind {
	case ManagedPolicy:
		action, option = "detach-role-policy", "policy-arn"
	case InlinePolicy:
		action, option = "delete-role-policy", "policy-name"
	}
	return fmt.Sprintf("aws iam %s --role-name %s --%s %s", action, a.Role, option, a.Name)
}

// Client acts on the roles of stacks in one region.
type Client struct {
	iam    *iam.Client
	stacks *stack.Client
}

// New returns a Client for the config's region.
func New(cfg aws.Config) *Client { return &Client{iam: iam.NewFromConfig(cfg), stacks: stack.New(cfg)} }

// Additions returns those of the roles that a stack and its nested stacks have yet to delete. A role that cannot be read
// does not end the scan, so there can be additions and an error: one that is gone has no path, and a grant on a path denies it.
func (c *Client) Additions(ctx context.Context, stackID string) ([]Addition, error) {
	all, err := c.stacks.Resources(ctx, stackID, func(r stack.Resource) bool { return r.PhysicalID != "" })
	if err != nil {
		return nil, err
	}
	declared := declarations{resources: all, templates: map[string]*document.Node{}}
	for _, resource := range all {
		if resource.Type != Type && resource.Type != policyType || declared.templates[resource.StackID] != nil {
			continue
		}
		body, err := c.stacks.Template(ctx, resource.StackID)
		if err != nil {
			return nil, err
		}
		if declared.templates[resource.StackID], err = document.ParseStored(body); err != nil {
			return nil, fmt.Errorf("parse the template that declares %s: %w", resource.LogicalID, err)
		}
	}
	var (
		additions []Addition
		unread    error
	)
	for _, role := range all {
		if role.Type != Type || role.Status == "DELETE_COMPLETE" || role.Status == "DELETE_SKIPPED" || declared.retained(role) {
			continue
		}
		has, err := c.attachments(ctx, role)
		switch err = awserr.Wrap(err, "list the policies and instance profiles of role %s", role.PhysicalID); {
		case awserr.Transient(err):
			return additions, err
		case !notFound(err):
			unread = cmp.Or(unread, err)
		}
		additions = append(additions, slices.DeleteFunc(has, func(a Addition) bool { return declared.has(role, a) })...)
	}
	return additions, unread
}

func (c *Client) attachments(ctx context.Context, role stack.Resource) (found []Addition, err error) {
	name := &role.PhysicalID
	add := func(kind Kind, attached string) {
		found = append(found, Addition{*name, role.LogicalID, kind, attached})
	}
	for pages := iam.NewListAttachedRolePoliciesPaginator(c.iam, &iam.ListAttachedRolePoliciesInput{RoleName: name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return found, err
		}
		for _, policy := range page.AttachedPolicies {
			add(ManagedPolicy, aws.ToString(policy.PolicyArn))
		}
	}
	for pages := iam.NewListRolePoliciesPaginator(c.iam, &iam.ListRolePoliciesInput{RoleName: name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return found, err
		}
		for _, policy := range page.PolicyNames {
			add(InlinePolicy, policy)
		}
	}
	for pages := iam.NewListInstanceProfilesForRolePaginator(c.iam, &iam.ListInstanceProfilesForRoleInput{RoleName: name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return found, err
		}
		for _, profile := range page.InstanceProfiles {
			add(InstanceProfile, aws.ToString(profile.InstanceProfileName))
		}
	}
	return found, nil
}

// Remove takes an addition off its role. A managed policy or an instance profile itself stays.
func (c *Client) Remove(ctx context.Context, a Addition) (err error) {
	switch a.Kind {
	case ManagedPolicy:
		_, err = c.iam.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: &a.Role, PolicyArn: &a.Name})
	case InlinePolicy:
		_, err = c.iam.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &a.Role, PolicyName: &a.Name})
	case InstanceProfile:
		_, err = c.iam.RemoveRoleFromInstanceProfile(ctx, &iam.RemoveRoleFromInstanceProfileInput{RoleName: &a.Role, InstanceProfileName: &a.Name})
	}
	if notFound(err) {
		return nil
	}
	return awserr.Wrap(err, "remove %s %s from role %s", a.Kind, a.Name, a.Role)
}

func notFound(err error) bool { return awserr.Code(err) == "NoSuchEntity" }
