// Package iamcheck lets tests hold AWS calls and stacks to the IAM roles that must allow them.
//
// It judges actions, resources, and the conditions whose keys a Need gives. It is no IAM simulator.
package iamcheck

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Need is an action on a resource. An empty Resource stands for one that is not known, and matches any.
type Need struct {
	Action, Resource string
	// Context holds the values of condition keys. A key that is left out is not judged, and an empty one is absent.
	Context map[string]string
}

func (n Need) String() string {
	text := strings.TrimSuffix(n.Action+" on "+n.Resource, " on ")
	if len(n.Context) > 0 {
		text += fmt.Sprintf(" with %v", n.Context)
	}
	return text
}

// Role is the policies of an IAM role.
type Role struct {
	Name     string
	Policies []Policy
}

// Policy is a policy document.
type Policy struct {
	Statement []Statement
	// Size is what IAM counts against its limits: the characters other than white space.
	Size int `json:"-"`
	// Managed is false for an inline policy.
	Managed bool `json:"-"`
}

// Statement is one entry of a policy.
type Statement struct {
	Sid, Effect      string
	Action, Resource patterns
	Condition        map[string]map[string]patterns
}

// patterns is IAM's "one or a list".
type patterns []string

func (p *patterns) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var values []any
	err := json.Unmarshal(data, &values)
	for _, value := range values {
		*p = append(*p, fmt.Sprint(value))
	}
	return err
}

func (p patterns) match(text string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool { return matches(pattern, text) })
}

// matches knows the wildcard *, which unlike path.Match's also passes over slashes.
func matches(pattern, text string) bool {
	head, tail, wild := strings.Cut(pattern, "*")
	rest, found := strings.CutPrefix(text, head)
	if !found || !wild {
		return found && rest == ""
	}
	for i := range len(rest) + 1 {
		if matches(tail, rest[i:]) {
			return true
		}
	}
	return false
}

// add takes a policy document whose intrinsic functions have been evaluated.
func (r *Role) add(document any, managed bool) error {
	text, err := json.Marshal(document)
	if err != nil {
		return err
	}
	policy := Policy{Size: len(text), Managed: managed}
	if err := json.Unmarshal(text, &policy); err != nil {
		return fmt.Errorf("read a policy of %s: %w", r.Name, err)
	}
	r.Policies = append(r.Policies, policy)
	return nil
}

// Allows reports whether a statement allows the need and none denies it.
func (r *Role) Allows(need Need) bool {
	allowed := false
	for _, policy := range r.Policies {
		for _, statement := range policy.Statement {
			if !statement.covers(need) {
				continue
			}
			if statement.Effect != "Allow" {
				return false
			}
			allowed = true
		}
	}
	return allowed
}

func (s Statement) covers(need Need) bool {
	sameAction := func(pattern string) bool { return matches(strings.ToLower(pattern), strings.ToLower(need.Action)) }
	if !slices.ContainsFunc(s.Action, sameAction) || need.Resource != "" && !s.Resource.match(need.Resource) {
		return false
	}
	for operator, wanted := range s.Condition {
		for key, values := range wanted {
			if value, judged := need.Context[key]; judged && !holds(operator, values, value) {
				return false
			}
		}
	}
	return true
}

func holds(operator string, wanted patterns, value string) bool {
	switch {
	case operator == "Null":
		return wanted.match(fmt.Sprint(value == ""))
	case value == "":
		return strings.HasSuffix(operator, "IfExists")
	default:
		return wanted.match(value) != strings.Contains(operator, "Not")
	}
}

// Check returns an error that lists each need that the role does not allow, once.
func (r *Role) Check(needs ...Need) error {
	var denied []string
	for _, need := range needs {
		if !r.Allows(need) {
			denied = append(denied, r.Name+" does not allow "+need.String())
		}
	}
	if len(denied) == 0 {
		return nil
	}
	slices.Sort(denied)
	return errors.New(strings.Join(slices.Compact(denied), "\n"))
}
