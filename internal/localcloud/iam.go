package localcloud

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"

	"clusterform/internal/localcloud/wire"
)

// EditedRoles is what CloudFormation does when it deletes a role that has additions from outside its stack.
type EditedRoles int

// AWS has been seen to do each of these.
const (
	RolesFail EditedRoles = iota
	// RolesStall stays in progress until the additions are removed.
	RolesStall
	RolesDelete
)

// Role lists a role's managed policies by ARN, and its inline policies and instance profiles by name.
type Role struct{ Managed, Inline, Profiles []string }

type iam struct {
	roles  map[string]*role
	edited EditedRoles
}

// attachments says of each name whether a stack declared it.
type attachments map[string]bool

type role struct {
	path                      string
	managed, inline, profiles attachments
	deleted                   bool
}

// role makes a role on first mention, since any role that a config names exists.
func (i *iam) role(name string) *role {
	if i.roles[name] == nil {
		i.roles[name] = &role{path: "/", managed: attachments{}, inline: attachments{}, profiles: attachments{}}
	}
	return i.roles[name]
}

func (i *iam) provision(r *resource) {
	properties := wire.Fields(r.Properties)
	if r.Type == "AWS::IAM::Role" {
		own := i.role(r.PhysicalID)
		own.path, own.deleted = cmp.Or(properties.Text("Path"), "/"), false
		maps.DeleteFunc(own.managed, func(_ string, declared bool) bool { return declared })
		for _, policy := range properties.Texts("ManagedPolicyArns") {
			own.managed[policy] = true
		}
		for _, policy := range properties.Children("Policies") {
			own.inline[policy.Text("PolicyName")] = true
		}
	}
	for _, name := range properties.Texts("Roles") {
		if r.Type == "AWS::IAM::Policy" {
			i.role(name).inline[properties.Text("PolicyName")] = true
		} else {
			i.role(name).profiles[r.PhysicalID] = true
		}
	}
}

// arnPath is "/" for a role that is gone, so a grant on its former path no longer covers it.
func (r *role) arnPath() string {
	if r.deleted {
		return "/"
	}
	return r.path
}

func (a attachments) names() []string { return slices.Sorted(maps.Keys(a)) }

func (a attachments) edited() bool { return slices.Contains(slices.Collect(maps.Values(a)), false) }

// conflict returns why IAM would refuse to delete the role once its stack has removed what it declared, or "".
func (r *role) conflict() string {
	switch {
	case r.managed.edited():
		return "must detach all policies first"
	case r.inline.edited():
		return "must delete policies first"
	case r.profiles.edited():
		return "must remove roles from instance profile first"
	default:
		return ""
	}
}

func (c *Cloud) deleteRole(name string, end ending) {
	r := c.iam.role(name)
	switch {
	case r.conflict() == "" || c.iam.edited == RolesDelete:
		end("")
	case c.iam.edited == RolesStall:
		c.once(func() bool { return r.conflict() == "" }, func() { end("") })
	default:
		end(fmt.Sprintf(`Resource handler returned message: "Cannot delete entity, %s. (Service: Iam, Status Code: 409)" `+
			"(HandlerErrorCode: GeneralServiceException)", r.conflict()))
	}
}

// SetEditedRoles chooses how deletes treat edited roles. The default is RolesFail.
func (c *Cloud) SetEditedRoles(outcome EditedRoles) {
	defer c.enter()()
	c.iam.edited = outcome
}

// AttachPolicy attaches a managed policy to a role, from outside its stack.
func (c *Cloud) AttachPolicy(role, policyARN string) {
	defer c.enter()()
	c.iam.role(role).managed[policyARN] = false
}

// PutInlinePolicy adds an inline policy to a role, from outside its stack.
func (c *Cloud) PutInlinePolicy(role, policy string) {
	defer c.enter()()
	c.iam.role(role).inline[policy] = false
}

// AddToProfile puts a role in an instance profile, from outside its stack.
func (c *Cloud) AddToProfile(role, profile string) {
	defer c.enter()()
	c.iam.role(role).profiles[profile] = false
}

// DeleteRole deletes a role, from outside its stack.
func (c *Cloud) DeleteRole(name string) {
	defer c.enter()()
	c.iam.roles[name] = &role{path: "/", managed: attachments{}, inline: attachments{}, profiles: attachments{}, deleted: true}
}

// Role returns a role that has been mentioned and not deleted.
func (c *Cloud) Role(name string) (Role, bool) {
	defer c.enter()()
	r := c.iam.roles[name]
	if r == nil || r.deleted {
		return Role{}, false
	}
	return Role{Managed: r.managed.names(), Inline: r.inline.names(), Profiles: r.profiles.names()}, true
}

var iamService = service{
	protocol: wire.Query,
	handlers: map[string]handler{
		"GetPolicy":          (*Cloud).getPolicy,
		"GetInstanceProfile": (*Cloud).getInstanceProfile,
		"GetRole": onRole(func(r *role, call Call) (wire.Fields, error) {
			return wire.Fields{"Role": describeRole(call, r.path, call.Input.Text("RoleName"))}, nil
		}),
		"ListAttachedRolePolicies": onRole(func(r *role, _ Call) (wire.Fields, error) {
			return wire.Fields{"IsTruncated": false, "AttachedPolicies": each(r.managed.names(), func(policy string) wire.Fields {
				return wire.Fields{"PolicyArn": policy, "PolicyName": path.Base(policy)}
			})}, nil
		}),
		"ListRolePolicies": onRole(func(r *role, _ Call) (wire.Fields, error) {
			return wire.Fields{"IsTruncated": false, "PolicyNames": r.inline.names()}, nil
		}),
		"ListInstanceProfilesForRole": onRole(func(r *role, call Call) (wire.Fields, error) {
			return wire.Fields{"IsTruncated": false, "InstanceProfiles": each(r.profiles.names(), func(profile string) wire.Fields {
				return describeProfile(call, profile, call.Input.Text("RoleName"))
			})}, nil
		}),
		"DetachRolePolicy": onRole(func(r *role, call Call) (wire.Fields, error) {
			return nil, r.managed.remove(call.Input.Text("PolicyArn"))
		}),
		"DeleteRolePolicy": onRole(func(r *role, call Call) (wire.Fields, error) {
			return nil, r.inline.remove(call.Input.Text("PolicyName"))
		}),
		"RemoveRoleFromInstanceProfile": onRole(func(r *role, call Call) (wire.Fields, error) {
			return nil, r.profiles.remove(call.Input.Text("InstanceProfileName"))
		}),
	},
	resource: func(c *Cloud, call Call) string {
		switch in := call.Input; {
		case in.Has("InstanceProfileName"):
			return globalARN("iam", call.Region, "instance-profile/"+in.Text("InstanceProfileName"))
		case in.Has("RoleName"):
			return globalARN("iam", call.Region, "role"+c.iam.role(in.Text("RoleName")).arnPath()+in.Text("RoleName"))
		default:
			return in.Text("PolicyArn")
		}
	},
}

func noSuchEntity(name string) error {
	return refuse("NoSuchEntity", "The entity with name %s cannot be found.", name).withStatus(http.StatusNotFound)
}

func onRole(handle func(*role, Call) (wire.Fields, error)) handler {
	return func(c *Cloud, call Call) (wire.Fields, error) {
		name := call.Input.Text("RoleName")
		if c.iam.role(name).deleted || c.catalog.lacks(name) {
			return nil, noSuchEntity(name)
		}
		return handle(c.iam.role(name), call)
	}
}

func (a attachments) remove(name string) error {
	if _, attached := a[name]; !attached {
		return noSuchEntity(name)
	}
	delete(a, name)
	return nil
}

func (c *Cloud) getPolicy(call Call) (wire.Fields, error) {
	policy := call.Input.Text("PolicyArn")
	if c.catalog.lacks(policy) {
		return nil, noSuchEntity(policy)
	}
	return wire.Fields{"Policy": wire.Fields{"Arn": policy, "PolicyName": path.Base(policy)}}, nil
}

func (c *Cloud) getInstanceProfile(call Call) (wire.Fields, error) {
	name := call.Input.Text("InstanceProfileName")
	if c.catalog.lacks(name) {
		return nil, noSuchEntity(name)
	}
	return wire.Fields{"InstanceProfile": describeProfile(call, name, name+"-role")}, nil
}

func describeProfile(call Call, name, role string) wire.Fields {
	return wire.Fields{
		"InstanceProfileName": name, "Path": "/", "Arn": globalARN("iam", call.Region, "instance-profile/"+name),
		"Roles": []wire.Fields{describeRole(call, "/", role)},
	}
}

func describeRole(call Call, rolePath, name string) wire.Fields {
	return wire.Fields{"RoleName": name, "Path": rolePath, "Arn": globalARN("iam", call.Region, "role"+rolePath+name)}
}
