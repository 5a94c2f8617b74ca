package cfn

import (
	"errors"
	"fmt"
	"slices"
)

// CloudFormation's limits for one template.
const (
	MaxOutputs    = 200
	maxResources  = 500
	maxParameters = 200
	maxBytes      = 1_000_000
)

// usualResourceBytes spares most templates the copies of a growing buffer.
const usualResourceBytes = 3000

// Template is one stack. Mistakes made while adding to it are reported by Render.
type Template struct {
	description string
	metadata    Map
	parameters  Map
	resources   map[string]*Resource
	outputs     Map
	err         error
}

// Resource is one entry of a template. Its fields may be changed until the template is rendered.
type Resource struct {
	ID, Type             string
	Properties, Metadata Map
	// DeletionPolicy and UpdateReplacePolicy are left out when empty.
	DeletionPolicy, UpdateReplacePolicy string

	dependsOn []string
}

// New returns an empty template.
func New(description string) *Template {
	return &Template{description: description, parameters: Map{}, resources: map[string]*Resource{}, outputs: Map{}}
}

// Metadata sets an entry of the template's own Metadata.
func (t *Template) Metadata(key string, value any) {
	if t.metadata == nil {
		t.metadata = Map{}
	}
	t.metadata[key] = value
}

// IgnoreLint tells cfn-lint to skip these checks.
func (t *Template) IgnoreLint(checks ...string) {
	t.Metadata("cfn-lint", Map{"config": Map{"ignore_checks": checks}})
}

// Add declares a resource. A second resource with the same id is an error.
func (t *Template) Add(id, resourceType string, properties Map) *Resource {
	resource := &Resource{ID: id, Type: resourceType, Properties: properties}
	if t.declares(id) {
		t.err = errors.Join(t.err, fmt.Errorf("two resources would have the logical id %s: rename one of them", id))
		return resource
	}
	t.resources[id] = resource
	return resource
}

// Resource returns the resource with that id, or nil.
func (t *Template) Resource(id string) *Resource { return t.resources[id] }

// Parameter declares a text parameter with a default value.
func (t *Template) Parameter(name, description, value string) {
	t.parameters[name] = Map{"Type": "String", "Description": Optional(description), "Default": value}
}

// Output declares an output.
func (t *Template) Output(name, description string, value any) {
	t.outputs[name] = Map{"Description": Optional(description), "Value": value}
}

func (t *Template) declares(name string) bool {
	return t.resources[name] != nil || t.parameters[name] != nil
}

// Render writes the template as JSON, or says which of CloudFormation's limits it passes.
func (t *Template) Render() ([]byte, error) {
	if err := errors.Join(t.err,
		within(len(t.resources), maxResources, "resources"),
		within(len(t.parameters), maxParameters, "parameters"),
		within(len(t.outputs), MaxOutputs, "outputs"),
	); err != nil {
		return nil, err
	}
	resources := make(Map, len(t.resources))
	for id, resource := range t.resources {
		resources[id] = resource.declaration()
	}
	w := writer{buffer: make([]byte, 0, len(resources)*usualResourceBytes)}
	w.value(Map{
		"AWSTemplateFormatVersion": "2010-09-09",
		"Description":              t.description,
		"Metadata":                 t.metadata,
		"Parameters":               section(t.parameters),
		"Resources":                resources,
		"Outputs":                  section(t.outputs),
	})
	return w.buffer, within(len(w.buffer), maxBytes, "bytes")
}

func section(entries Map) Map {
	if len(entries) == 0 {
		return nil
	}
	return entries
}

func within(count, limit int, unit string) error {
	if count > limit {
		return fmt.Errorf("the template needs %d %s and CloudFormation's limit is %d: "+
			"take something out, or split the cluster", count, unit, limit)
	}
	return nil
}

// Ref is the resource's physical id.
func (r *Resource) Ref() Map { return Ref(r.ID) }

// Attr is one of the resource's attributes.
func (r *Resource) Attr(name string) Map { return Map{"Fn::GetAtt": []any{r.ID, name}} }

// DependsOn has the resource created after the others, and deleted before them. Nil ones are skipped.
func (r *Resource) DependsOn(others ...*Resource) *Resource {
	for _, other := range others {
		if other != nil {
			r.dependsOn = append(r.dependsOn, other.ID)
		}
	}
	return r
}

// OnRemoval sets what happens to the resource both when it is deleted and when it is replaced.
func (r *Resource) OnRemoval(policy string) *Resource {
	r.DeletionPolicy, r.UpdateReplacePolicy = policy, policy
	return r
}

func (r *Resource) declaration() Map {
	return Map{
		"Type":                r.Type,
		"Properties":          r.Properties,
		"Metadata":            r.Metadata,
		"DependsOn":           slices.Compact(slices.Sorted(slices.Values(r.dependsOn))),
		"DeletionPolicy":      Optional(r.DeletionPolicy),
		"UpdateReplacePolicy": Optional(r.UpdateReplacePolicy),
	}
}
