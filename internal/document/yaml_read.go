package document

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v4"
)

// minNodeBudget keeps an estimate from refusing a small document.
const minNodeBudget = 1000

func (p Parser) readYAML(text []byte) (*Node, error) {
	// The library builds its whole tree first, at 170 bytes for each key and value, and cannot be given a limit.
	// It also holds all the tokens of a collection in brackets at once, at four times that for each separator.
	if p.MaxValues > 0 && mostNodes(text)+4*largestFlow(text) > max(3*p.MaxValues, minNodeBudget) {
		return nil, ErrTooManyValues
	}
	root, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	if p.expand != nil {
		p.expand(root)
	}
	reader := yamlReader{valueCounter: valueCounter{Parser: p}, open: map[*yaml.Node]bool{}}
	return reader.value(root, 0)
}

// mostNodes estimates from above how many keys and values YAML text has, without parsing it. The result is at most
// three times the number of values, unless strings or comments are full of commas and line breaks.
func mostNodes(text []byte) int {
	nodes := 3 * bytes.Count(text, []byte("? "))
	for _, opener := range []string{"[", "{", "- "} {
		nodes += bytes.Count(text, []byte(opener))
	}
	for entry := range bytes.FieldsFuncSeq(text, func(char rune) bool { return strings.ContainsRune(",[]{}\n\r\u0085\u2028\u2029", char) }) {
		if len(bytes.TrimSpace(entry)) > 0 {
			nodes += 2
		}
	}
	return nodes
}

// largestFlow counts the separators in the largest collection in brackets.
func largestFlow(text []byte) (most int) {
	depth, count := 0, 0
	for _, char := range text {
		switch char {
		case '[', '{':
			depth, count = depth+1, count+1
		case ',', ':':
			count++
		case ']', '}':
			depth = max(depth-1, 0)
		}
		if most = max(most, count); depth == 0 {
			count = 0
		}
	}
	return most
}

func positionOf(source *yaml.Node) Position {
	return Position{Line: source.Line, Column: source.Column}
}

// yamlReader turns the parser's tree into Nodes, with a copy of its own for each alias.
type yamlReader struct {
	valueCounter
	// open holds the anchors that are being copied.
	open map[*yaml.Node]bool
	// copied is about the size that the copies so far would have in JSON.
	copied int
}

func (r *yamlReader) value(source *yaml.Node, depth int) (*Node, error) {
	if len(r.open) > 0 {
		r.copied += len(source.Value) + len(`"", `)
	}
	if source.Kind == yaml.AliasNode {
		return r.alias(source, depth)
	}
	switch err := r.count(); {
	case err != nil:
		return nil, err
	case source.Kind == yaml.ScalarNode:
		return scalar(source)
	case depth >= maxDepth:
		return nil, tooDeep(positionOf(source))
	case source.Style&yaml.TaggedStyle != 0 && source.Tag != collectionTag(source):
		return nil, unknownTag(source)
	case source.Kind == yaml.MappingNode:
		return r.mapping(source, depth+1)
	}
	list := &Node{Kind: List, Position: positionOf(source)}
	for _, entry := range source.Content {
		item, err := r.value(entry, depth+1)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (r *yamlReader) alias(source *yaml.Node, depth int) (*Node, error) {
	if r.open[source.Alias] {
		return nil, errorAt(positionOf(source), "this alias is inside the anchor that it refers to")
	}
	r.open[source.Alias] = true
	defer delete(r.open, source.Alias)
	node, err := r.value(source.Alias, depth)
	if err == nil && r.copied > MaxSize {
		return nil, errorAt(positionOf(source), "aliases expand the document beyond the limit of 1 MB")
	}
	return node, err
}

// mapping orders keys as PyYAML does: merged ones first. The map's own values win over merged ones.
func (r *yamlReader) mapping(source *yaml.Node, depth int) (*Node, error) {
	var own, merged []Field
	var ownKeys keyIndex
	for i := 0; i < len(source.Content); i += 2 {
		key, value := source.Content[i], source.Content[i+1]
		if key.Tag == "!!merge" {
			fields, err := r.merge(value, depth)
			if err != nil {
				return nil, err
			}
			merged = append(merged, fields...)
			continue
		}
		field, err := r.field(key, value, depth)
		if err != nil {
			return nil, err
		}
		if first := ownKeys.find(own, field.Key); first >= 0 {
			return nil, duplicateKey(field.Key, own[first].Position, field.Position)
		}
		own = append(own, field)
	}
	if len(merged) > 0 {
		own = lastValueWins(append(merged, own...))
	}
	return &Node{Kind: Map, Fields: own, Position: positionOf(source)}, nil
}

func (r *yamlReader) field(key, value *yaml.Node, depth int) (Field, error) {
	if err := checkSpaces(key); err != nil {
		return Field{}, err
	}
	if err := checkSpaces(value); err != nil && value.Line > key.Line {
		return Field{}, err
	}
	r.values-- // A key is not a value.
	name, err := r.value(key, depth)
	if key.Kind == yaml.ScalarNode && key.Value == "=" {
		name, err = NewString(key.Value), nil // reserved only as a value
	}
	if err != nil {
		return Field{}, err
	}
	field := Field{Key: name.Text, Position: positionOf(key)}
	switch name.Kind {
	case List, Map:
		return field, errorAt(field.Position, "a key must be text, not %s; if this is a placeholder, %s", name.Kind, placeholder)
	case Null:
		field.Key = "null"
	case Bool, Number, String:
	}
	field.Value, err = r.value(value, depth)
	return field, err
}

// merge returns the fields that a << key brings in. Of several maps the first wins, so its fields come last.
func (r *yamlReader) merge(source *yaml.Node, depth int) ([]Field, error) {
	value, err := r.value(source, depth)
	if err != nil {
		return nil, err
	}
	maps := value.Items
	if value.Kind != List {
		maps = []*Node{value}
	}
	var fields []Field
	for i := len(maps) - 1; i >= 0; i-- {
		if maps[i].Kind != Map {
			return nil, errorAt(positionOf(source), "the merge key << takes a map or a list of maps, not %s", maps[i].Kind)
		}
		fields = append(fields, maps[i].Fields...)
	}
	return fields, nil
}

func lastValueWins(fields []Field) []Field {
	var distinct []Field
	var keys keyIndex
	for _, field := range fields {
		if i := keys.find(distinct, field.Key); i >= 0 {
			distinct[i] = field
		} else {
			distinct = append(distinct, field)
		}
	}
	return distinct
}

func collectionTag(source *yaml.Node) string {
	if source.Kind == yaml.MappingNode {
		return "!!map"
	}
	return "!!seq"
}

func scalar(source *yaml.Node) (*Node, error) {
	at := positionOf(source)
	switch {
	case source.Style == 0:
		return plainScalar(source.Value, at)
	case source.Style&yaml.TaggedStyle == 0, source.Tag == "!!str", source.Tag == "!!timestamp":
		return &Node{Kind: String, Text: source.Value, Position: at}, nil
	}
	kind, known := map[string]Kind{"!!null": Null, "!!bool": Bool, "!!int": Number, "!!float": Number}[source.Tag]
	if !known {
		return nil, unknownTag(source)
	}
	text := source.Value
	if source.Tag == "!!float" && text != "" && strings.Trim(text, "+-0123456789") == "" {
		text += ".0"
	}
	node, err := plainScalar(text, at)
	if err != nil || node.Kind != kind || source.Tag == "!!int" && strings.Contains(text, ".") {
		return nil, errorAt(at, "this value does not fit its %s tag", source.Tag)
	}
	return node, nil
}

// unknownTag names only CloudFormation's tags: any other may be a password that starts with an exclamation mark.
func unknownTag(source *yaml.Node) error {
	switch source.Tag {
	case "!Ref", "!Sub", "!GetAtt", "!If", "!Join", "!Select", "!Split", "!FindInMap", "!ImportValue", "!Base64":
		return errorAt(positionOf(source), "%s works only in a CloudFormation template; put its value here", source.Tag)
	}
	return errorAt(positionOf(source), "this YAML tag is not supported; put text that starts with ! in quotes")
}
