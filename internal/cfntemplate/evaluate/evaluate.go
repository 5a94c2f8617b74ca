// Package evaluate resolves a CloudFormation template and its nested stacks, as a deployment would.
// Physical ids are made up, and depend only on the stack's id and the resource.
package evaluate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"clusterform/internal/document"
)

// StackType is the resource type of a nested stack.
const StackType = "AWS::CloudFormation::Stack"

// CloudFormation's quotas.
const (
	maxTemplateBytes  = 1_000_000
	maxResources      = 500
	maxEntries        = 200
	maxParameterBytes = 4096
)

// ErrForeign is what Input.Fetch returns for a template that lives elsewhere. Its stack is taken to be empty.
var ErrForeign = errors.New("the template is outside this cloud")

// Input is a template and what it is deployed with.
type Input struct {
	StackID, Body string
	Parameters    map[string]string
	// Fetch reads a nested stack's TemplateURL.
	Fetch func(url string) (string, error)
}

// Stack is a template with no intrinsic function left. Its numbers are json.Number.
type Stack struct {
	ID, Name, Body      string
	Parameters, Outputs map[string]string
	Resources           map[string]*Resource
}

// Resource is an entry of a template's Resources.
type Resource struct {
	Type, PhysicalID string
	// Definition is the whole entry, and Properties that part of it.
	Definition, Properties map[string]any
	// Nested is set for a StackType.
	Nested *Stack
}

// Flatten returns every resource, the nested ones as "Parent/Child".
func (s *Stack) Flatten() map[string]*Resource {
	all := maps.Clone(s.Resources)
	for name, resource := range s.Resources {
		if resource.Nested != nil {
			for path, inner := range resource.Nested.Flatten() {
				all[name+"/"+path] = inner
			}
		}
	}
	return all
}

type template struct {
	Parameters map[string]struct {
		Type    string
		Default any
	}
	Mappings   map[string]map[string]map[string]any
	Conditions map[string]any
	Resources  map[string]map[string]any
	Outputs    map[string]struct {
		Condition string
		Value     any
	}
}

// evaluator keeps its first error and carries on with empty values, so that the functions need no error paths.
type evaluator struct {
	*Stack
	arn      arn.ARN
	template template
	fetch    func(string) (string, error)
	// open holds the resources being resolved, outermost first.
	open []string
	err  error
}

// Evaluate resolves a template. Its errors are worded as CloudFormation's.
func Evaluate(in Input) (*Stack, error) {
	id, err := arn.Parse(in.StackID)
	if err != nil {
		return nil, err
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(id.Resource, "stack/"), "/")
	e := &evaluator{arn: id, fetch: in.Fetch, Stack: &Stack{
		ID: in.StackID, Name: name, Body: in.Body,
		Parameters: map[string]string{}, Outputs: map[string]string{}, Resources: map[string]*Resource{},
	}}
	e.parse()
	e.bind(in.Parameters)
	for _, name := range slices.Sorted(maps.Keys(e.template.Resources)) {
		if condition, _ := e.template.Resources[name]["Condition"].(string); e.holds(condition) {
			e.resource(name)
		}
	}
	for name, output := range e.template.Outputs {
		if e.holds(output.Condition) {
			e.Outputs[name] = Text(e.resolve(output.Value))
		}
	}
	return e.Stack, e.err
}

func (e *evaluator) fail(format string, args ...any) {
	if e.err == nil {
		e.err = fmt.Errorf(format, args...)
	}
}

// Decode reads JSON or YAML into target, with numbers as json.Number.
func Decode(text []byte, target any) error {
	if !json.Valid(text) {
		node, err := document.ParseStored(text)
		if err != nil {
			return err
		}
		text = node.CompactJSON()
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(target)
}

func (e *evaluator) parse() {
	err := Decode([]byte(e.Body), &e.template)
	switch t := e.template; {
	case len(e.Body) > maxTemplateBytes:
		e.fail("Template may not exceed %d bytes in size.", maxTemplateBytes)
	case err != nil:
		e.fail("Template format error: %v", err)
	case len(t.Resources) == 0:
		e.fail("Template format error: At least one Resources member must be defined.")
	case len(t.Resources) > maxResources:
		e.fail("Template format error: Number of resources, %d, is greater than maximum allowed, %d", len(t.Resources), maxResources)
	case max(len(t.Parameters), len(t.Outputs)) > maxEntries:
		e.fail("Template format error: Number of parameters or outputs is greater than maximum allowed, %d", maxEntries)
	}
}

func (e *evaluator) bind(given map[string]string) {
	for name := range given {
		if _, declared := e.template.Parameters[name]; !declared {
			e.fail("Parameters: [%s] do not exist in the template", name)
		}
	}
	for name, declared := range e.template.Parameters {
		value, ok := given[name]
		if !ok {
			value = Text(declared.Default)
		}
		if !ok && declared.Default == nil {
			e.fail("Parameters: [%s] must have values", name)
		}
		if len(value) > maxParameterBytes {
			e.fail("Template format error: Parameter '%s' must be at most %d bytes", name, maxParameterBytes)
		}
		e.Parameters[name] = value
	}
}

func (e *evaluator) resource(name string) *Resource {
	if done, ok := e.Resources[name]; ok {
		return done
	}
	definition, declared := e.template.Resources[name]
	if !declared {
		e.fail("Template format error: Unresolved resource dependencies [%s] in the Resources block of the template", name)
		return &Resource{}
	}
	if at := slices.Index(e.open, name); at >= 0 {
		e.fail("Circular dependency between resources: [%s]", strings.Join(e.open[at:], ", "))
		return &Resource{}
	}
	e.open = append(e.open, name)
	defer func() { e.open = e.open[:len(e.open)-1] }()

	for _, other := range List(definition["DependsOn"]) {
		e.resource(Text(other))
	}
	resource := &Resource{Type: Text(definition["Type"]), Definition: e.resolveEach(definition)}
	resource.Properties, _ = resource.Definition["Properties"].(map[string]any)
	resource.PhysicalID = e.physicalID(name, resource)
	if resource.Type == StackType {
		resource.Nested = e.nest(resource)
	}
	e.Resources[name] = resource
	return resource
}

func (e *evaluator) nest(resource *Resource) *Stack {
	in := Input{StackID: resource.PhysicalID, Parameters: map[string]string{}, Fetch: e.fetch}
	empty := &Stack{ID: in.StackID, Name: strings.Split(in.StackID, "/")[1], Resources: map[string]*Resource{}}
	var err error
	if in.Body, err = e.fetch(Text(resource.Properties["TemplateURL"])); errors.Is(err, ErrForeign) {
		return empty
	} else if err != nil {
		e.fail("%w", err)
		return empty
	}
	given, _ := resource.Properties["Parameters"].(map[string]any)
	for name, value := range given {
		in.Parameters[name] = Text(value)
	}
	nested, err := Evaluate(in)
	if err != nil {
		e.fail("%w", err)
		return empty
	}
	return nested
}

// Text returns a scalar as CloudFormation reads it, and "" for nil.
func Text(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// List returns the items of a value that may be a list, one item, or absent.
func List(value any) []any {
	if items, ok := value.([]any); ok || value == nil {
		return items
	}
	return []any{value}
}
