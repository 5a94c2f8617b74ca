package config

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"clusterform/internal/document"
	"clusterform/internal/release"
)

// Kind is the type of a field's value, or of each item if the field is a list.
type Kind uint8

// The kinds of field.
const (
	KindText Kind = iota
	KindInteger
	KindNumber
	KindFlag
	KindTextOrFlag
	// KindFreeForm is a map whose keys and values are the user's own.
	KindFreeForm
	KindSection
)

// Field is a declaration at one place in the config. A section that is used in two places has two sets of Fields,
// since their rules differ. Callers must not change it.
type Field struct {
	Key  string
	Kind Kind
	List bool
	// By is the key that identifies the items of a list of sections, or "" if only their order does.
	By string
	// Default is the value of an absent key, or nil.
	Default  *document.Node
	Rule     Rule
	Replaces bool
	Hidden   bool
	Fields   []*Field

	// unsupported holds the fields of this section that belong to other releases, or that only the API builder supports.
	unsupported []*Field
	release     *release.Release
	// path has no list indexes, as in Scheduling.SlurmQueues.Name.
	path string
	// batch marks a key of AWS Batch that the release has.
	batch    bool
	parent   *Field
	index    []int
	required bool
	implied  bool
	oneOf    []string
	format   string
	min, max *int64
}

// SchemaOf returns the declaration of a whole config of a release.
func SchemaOf(r *release.Release) *Field {
	root, ok := schemas.Load(r)
	if !ok {
		root, _ = schemas.LoadOrStore(r, declareCluster(r))
	}
	return root.(*Field)
}

// schemas holds those that have been needed so far, by release.
var schemas sync.Map

func declareCluster(r *release.Release) *Field {
	root := &Field{Kind: KindSection, release: r}
	root.declareFields(reflect.TypeFor[Cluster](), nil, sectionRules{}, "")
	return root
}

// anySchema serves where only keys and types matter, since Child finds those of every release.
func anySchema() *Field { return SchemaOf(release.Newest()) }

// Child returns the declaration of a key that this section has in any release. It is nil for an unknown key, and below one.
func (f *Field) Child(key string) *Field {
	if f == nil {
		return nil
	}
	return cmp.Or(find(f.Fields, key), find(f.unsupported, key))
}

func find(fields []*Field, key string) *Field {
	for _, field := range fields {
		if field.Key == key {
			return field
		}
	}
	return nil
}

// sectionRules is what a section's update tag says about its fields, by key. "*" is for those without a rule.
type sectionRules map[string]Rule

func parseRules(tag string) (own Rule, below sectionRules) {
	below = sectionRules{}
	for word := range strings.FieldsSeq(tag) {
		if key, rule, ok := strings.Cut(word, "="); ok {
			below[key] = Rule(rule)
		} else {
			own = Rule(word)
		}
	}
	return own, below
}

func (f *Field) declareFields(section reflect.Type, index []int, rules sectionRules, without string) {
	for i := range section.NumField() {
		member := section.Field(i)
		member.Index = append(slices.Clip(index), i)
		switch key := cmp.Or(member.Tag.Get("key"), member.Name); {
		case member.Type == reflect.TypeFor[Section]() || member.Tag.Get("key") == "-" || key == without:
		case member.Anonymous:
			own, _ := parseRules(member.Tag.Get("update"))
			f.declareFields(member.Type, member.Index, sectionRules{"*": cmp.Or(own, rules["*"])}, "")
		case !f.release.Has(release.Span{Since: member.Tag.Get("since"), Until: member.Tag.Get("until")}):
			f.unsupported = append(f.unsupported, f.declare(key, member, rules))
		case member.Name == "_":
			field := f.declare(key, member, rules)
			field.batch = true
			f.unsupported = append(f.unsupported, field)
		default:
			f.Fields = append(f.Fields, f.declare(key, member, rules))
		}
	}
}

func (f *Field) declare(key string, member reflect.StructField, rules sectionRules) *Field {
	path := join(f.path, key)
	tag := tagsOf(f.release, path, member.Tag)
	own, below := parseRules(tag.Get("update"))
	field := &Field{
		Key:      key,
		By:       tag.Get("by"),
		Rule:     cmp.Or(rules[key], own, rules["*"]),
		Replaces: tag.Get("replaces") == "true" || f.Replaces,
		Hidden:   tag.Get("hidden") == "true",
		release:  f.release,
		path:     path,
		parent:   f,
		index:    member.Index,
		required: tag.Get("required") == "true",
		implied:  tag.Get("implied") == "true",
		oneOf:    strings.Fields(tag.Get("oneof")),
		format:   tag.Get("format"),
		min:      parseBound(tag.Get("min")),
		max:      parseBound(tag.Get("max")),
	}
	if tag.Get("system") == "true" {
		field.oneOf = f.release.Systems
	}
	item := member.Type
	if field.List = item.Kind() == reflect.Slice; field.List {
		item = item.Elem()
	}
	if item.Kind() == reflect.Pointer {
		item = item.Elem()
	}
	field.Kind = kindOf(item, tag)
	if field.Kind == KindSection {
		below["*"] = cmp.Or(below["*"], field.Rule)
		field.declareFields(item, nil, below, tag.Get("without"))
	}
	field.Default = field.parseDefault(tag.Get("default"))
	return field
}

func kindOf(item reflect.Type, tag reflect.StructTag) Kind {
	switch {
	case item == reflect.TypeFor[document.Node]():
		return KindFreeForm
	case item.Kind() == reflect.Struct:
		return KindSection
	case item.Kind() == reflect.Int:
		return KindInteger
	case item.Kind() == reflect.Float64:
		return KindNumber
	case item.Kind() == reflect.Bool:
		return KindFlag
	case tag.Get("flag") == "true":
		return KindTextOrFlag
	default:
		return KindText
	}
}

func (f *Field) parseDefault(text string) *document.Node {
	switch text {
	case "":
		return nil
	case "[]":
		return document.NewList()
	case "{}":
		return document.NewMap()
	default:
		return f.Typed(document.NewString(text))
	}
}

func parseBound(text string) *int64 {
	bound, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil
	}
	return &bound
}

func (f *Field) keys() []string {
	keys := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		keys[i] = field.Key
	}
	return keys
}
