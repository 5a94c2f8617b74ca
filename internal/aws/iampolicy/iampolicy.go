// Package iampolicy says whether identity policies allow a request.
//
// It judges actions, resources, and the conditions whose keys a Request gives. It is no IAM simulator.
package iampolicy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Request is an action on a resource. An empty Resource stands for one that is not known, and matches any.
type Request struct {
	Action, Resource string
	// Context holds the values of condition keys. A key that is left out is not judged, and an empty one is absent.
	Context map[string]string
}

func (r Request) String() string {
	text := strings.TrimSuffix(r.Action+" on "+r.Resource, " on ")
	if len(r.Context) > 0 {
		text += fmt.Sprintf(" with %v", r.Context)
	}
	return text
}

// Statement is one entry of a policy.
type Statement struct {
	Sid, Effect      string
	Action, Resource Patterns
	Condition        map[string]map[string]Patterns
}

// Parse reads a policy document. It fails on an element that Allows would not judge, such as NotAction.
func Parse(document []byte) ([]Statement, error) {
	var policy struct {
		Version, ID string
		Statement   []Statement
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&policy)
	return policy.Statement, err
}

// Allows reports whether a statement allows the request and none denies it.
func Allows(statements []Statement, request Request) bool {
	allowed := false
	for _, statement := range statements {
		if !statement.covers(request) {
			continue
		}
		if statement.Effect != "Allow" {
			return false
		}
		allowed = true
	}
	return allowed
}

func (s Statement) covers(request Request) bool {
	sameAction := func(pattern string) bool { return matches(strings.ToLower(pattern), strings.ToLower(request.Action)) }
	if !slices.ContainsFunc(s.Action, sameAction) || request.Resource != "" && !s.Resource.Match(request.Resource) {
		return false
	}
	for operator, wanted := range s.Condition {
		for key, values := range wanted {
			if value, judged := request.Context[key]; judged && !holds(operator, values, value) {
				return false
			}
		}
	}
	return true
}

func holds(operator string, wanted Patterns, value string) bool {
	negated := strings.Contains(operator, "Not")
	switch {
	case operator == "Null":
		return wanted.Match(fmt.Sprint(value == ""))
	case value == "":
		return negated || strings.HasSuffix(operator, "IfExists") || strings.HasPrefix(operator, "ForAllValues:")
	default:
		return wanted.Match(value) != negated
	}
}

// Patterns are texts with the wildcards * and ?, which unlike path.Match's also match slashes.
type Patterns []string

// UnmarshalJSON reads IAM's "one or a list".
func (p *Patterns) UnmarshalJSON(data []byte) error {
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

// Match reports whether any of the patterns matches the whole text.
func (p Patterns) Match(text string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool { return matches(pattern, text) })
}

func matches(pattern, text string) bool {
	// After a mismatch, the last * takes one more character.
	star, taken := -1, 0
	p, t := 0, 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, taken = p, t
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == text[t]):
			p, t = p+1, t+1
		case star >= 0:
			taken++
			p, t = star+1, taken
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}
