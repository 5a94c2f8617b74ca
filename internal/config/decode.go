package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"clusterform/internal/config/suggest"
	"clusterform/internal/document"
	"clusterform/internal/release"
)

// mostProblems bounds the work on a document that is no config at all.
const mostProblems = 200

// DecodeFor checks a document against a release's schema and fills in the defaults. The error is a Problems.
// The Cluster refers to the document, which must not change afterwards.
func DecodeFor(r *release.Release, config *document.Node) (*Cluster, error) {
	d := &decoder{schema: SchemaOf(r), config: cmp.Or(config, document.NewNull())}
	cluster := &Cluster{Release: r}
	if config.Get("Scheduling", "Scheduler").Scalar() == "awsbatch" {
		d.report("Scheduling.Scheduler", "%s", d.schema.Child("Scheduling").batchAdvice())
	} else {
		d.value(d.schema, d.config, "", reflect.ValueOf(cluster).Elem())
	}
	if len(d.problems) == 0 {
		return cluster, nil
	}
	slices.SortStableFunc(d.problems, func(a, b Problem) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	if d.full() {
		d.problems = append(d.problems, Problem{Message: fmt.Sprintf("only the first %d problems are listed", mostProblems)})
	}
	return nil, d.problems
}

type decoder struct {
	schema   *Field
	config   *document.Node
	problems Problems
}

func (d *decoder) full() bool { return len(d.problems) >= mostProblems }

func (d *decoder) report(path, format string, args ...any) {
	if !d.full() {
		d.problems = append(d.problems, Problem{path, Locate(d.config, path), fmt.Sprintf(format, args...)})
	}
}

// field decodes what was given for a key, or the default if node is nil.
func (d *decoder) field(field *Field, node *document.Node, section string, into reflect.Value) {
	switch {
	case node != nil && field.List:
		d.list(field, node, join(section, field.Key), into)
	case node != nil:
		d.value(field, node, join(section, field.Key), into)
	case field.List:
	case field.Default != nil:
		store(field.Default, into)
	case into.Kind() == reflect.Struct:
		d.section(field, nil, join(section, field.Key), into)
	}
}

func (d *decoder) list(field *Field, node *document.Node, path string, into reflect.Value) {
	if node.Kind != document.List {
		d.report(path, "%s", mismatch("a list", node))
		return
	}
	if fault := field.outOfBounds(float64(len(node.Items))); fault != "" {
		d.report(path, "has %d items, and their number must be %s", len(node.Items), fault)
	}
	into.Set(reflect.MakeSlice(into.Type(), 0, 0))
	for i, item := range node.Items {
		if d.full() {
			return
		}
		into.Grow(1)
		into.SetLen(i + 1)
		d.value(field, item, path+"["+strconv.Itoa(i)+"]", into.Index(i))
	}
}

// value decodes a field that is no list, or one item of a list.
func (d *decoder) value(field *Field, node *document.Node, path string, into reflect.Value) {
	node = field.Typed(node)
	switch fault := field.fault(node); {
	case fault != "":
		d.report(path, "%s", field.explained(fault, node))
	case field.Kind == KindSection:
		d.section(field, node, path, allocated(into))
	default:
		store(node, into)
	}
}

// section decodes a map, or fills in the defaults of an absent section if node is nil.
func (d *decoder) section(section *Field, node *document.Node, path string, into reflect.Value) {
	value := into.Addr().Interface()
	value.(interface{ bind(*document.Node, string) }).bind(node, path)
	misspelt := d.unknownKeys(section, node, path)
	reported := len(d.problems)
	for _, field := range section.Fields {
		given := node.Get(field.Key)
		if given == nil && field.required && node != nil {
			d.report(join(path, field.Key), "is required; add it")
		}
		d.field(field, given, path, into.FieldByIndex(field.index))
	}
	if constrained, ok := value.(interface{ check(*decoder) }); ok && node != nil {
		constrained.check(d)
	}
	for _, key := range misspelt {
		// A misspelt key is one mistake, so its absence is not reported again.
		missing := func(p Problem) bool { return p.Path == path || p.Path == join(path, key) }
		d.problems = append(d.problems[:reported], slices.DeleteFunc(d.problems[reported:], missing)...)
	}
	if dependent, ok := value.(interface{ deriveDefaults(*decoder) }); ok {
		dependent.deriveDefaults(d)
	}
}

// unknownKeys reports the keys that a section does not have, and returns those that they seem to stand for.
func (d *decoder) unknownKeys(section *Field, node *document.Node, path string) (misspelt []string) {
	if node == nil {
		return nil
	}
	for _, entry := range node.Fields {
		if find(section.Fields, entry.Key) != nil || d.full() {
			continue
		}
		advice, meant := section.adviceOn(entry.Key)
		if meant != "" && node.Get(meant) == nil {
			misspelt = append(misspelt, meant)
		}
		shown := join(path, fmt.Sprintf("%.80s", entry.Key))
		d.problems = append(d.problems, Problem{shown, entry.Position, "unknown key; " + advice})
	}
	return misspelt
}

// adviceOn looks for the usual causes of an unknown key: another release, a typo, and a level of indentation too many
// or too few.
func (f *Field) adviceOn(key string) (advice, meant string) {
	if field := find(f.unsupported, key); field != nil && field.batch {
		return "it needs Scheduler: awsbatch, and ApiUrl", ""
	} else if field != nil {
		return f.otherRelease(func(section *Field) bool { return section.has(key) }) +
			"; remove it, or give a new cluster a Version that has it", ""
	}
	if meant = suggest.Nearest(key, f.keys()); meant != "" {
		return "did you mean " + meant + "?", meant
	}
	if f.parent.Child(key) != nil {
		return "it belongs one level up, beside " + f.Key, ""
	}
	for _, field := range f.Fields {
		if field.Child(key) != nil {
			return "it belongs one level down, under " + field.Key, ""
		}
	}
	return "the keys here are " + enumerate(f.keys(), "and"), ""
}

// store sets a Go value from a node that fits its declaration.
func store(node *document.Node, into reflect.Value) {
	if node.Kind == document.Map {
		into.Set(reflect.ValueOf(node))
		return
	}
	switch into = allocated(into); into.Kind() {
	case reflect.Int:
		into.SetInt(int64(number(node)))
	case reflect.Float64:
		into.SetFloat(number(node))
	case reflect.Bool:
		into.SetBool(node.Text == "true")
	default:
		into.SetString(node.Text)
	}
}

func allocated(value reflect.Value) reflect.Value {
	if value.Kind() != reflect.Pointer {
		return value
	}
	value.Set(reflect.New(value.Type().Elem()))
	return value.Elem()
}
