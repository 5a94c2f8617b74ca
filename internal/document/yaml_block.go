package document

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// errNotSimple sends text to the YAML library, which also words every syntax error.
var errNotSimple = errors.New("not simple block YAML")

// longestKey is well within YAML's limit for a key without a "?".
const longestKey = 512

// blockReader reads the subset of YAML that Node.YAML writes: block style, one entry a line, no comments. The library
// would need three times the memory, and a deployed config must be readable however many values it has.
type blockReader struct {
	valueCounter
	// line is what is unread of the current line, and starts at at. At the end of the text, at is in column 0.
	line, rest string
	at         Position
}

func (p Parser) readBlockYAML(text string) (*Node, error) {
	r := blockReader{valueCounter: valueCounter{Parser: p}, rest: text}
	r.nextLine()
	node, err := r.value(0)
	if err == nil && r.at.Column != 0 {
		return nil, errNotSimple
	}
	return node, err
}

func (r *blockReader) nextLine() {
	if r.rest == "" {
		r.line, r.at.Column = "", 0
		return
	}
	r.line, r.rest, _ = strings.Cut(r.rest, "\n")
	r.at = Position{Line: r.at.Line + 1, Column: 1}
	r.skipTo(strings.TrimLeft(r.line, " "))
}

// skipTo passes over the line, up to the part that is given.
func (r *blockReader) skipTo(rest string) {
	r.at.Column += utf8.RuneCountInString(r.line[:len(r.line)-len(rest)])
	r.line = rest
}

func (r *blockReader) atItem() bool { return strings.HasPrefix(r.line, "- ") }

func (r *blockReader) value(depth int) (*Node, error) {
	_, rest := r.scalar()
	switch {
	case depth >= maxDepth && rest != "":
		return nil, errNotSimple
	case r.atItem():
		return r.list(depth + 1)
	case strings.HasPrefix(rest, ":"):
		return r.mapping(depth + 1)
	}
	return r.lastOnLine(depth)
}

func (r *blockReader) list(depth int) (*Node, error) {
	list, err := &Node{Kind: List, Position: r.at}, r.count()
	for err == nil && r.at.Column == list.Column && r.atItem() {
		r.skipTo(r.line[len("- "):])
		var item *Node
		item, err = r.value(depth)
		list.Items = append(list.Items, item)
	}
	list.shrink()
	return list, err
}

func (r *blockReader) mapping(depth int) (*Node, error) {
	mapping, err := &Node{Kind: Map, Position: r.at}, r.count()
	var keys keyIndex
	for err == nil && r.at.Column == mapping.Column {
		key, rest := r.scalar()
		if key == nil || key.Kind != String || len(r.line)-len(rest) > longestKey || keys.find(mapping.Fields, key.Text) >= 0 {
			return nil, errNotSimple
		}
		field := Field{Key: key.Text, Position: r.at}
		if value, sameLine := strings.CutPrefix(rest, ": "); sameLine {
			r.skipTo(value)
			field.Value, err = r.lastOnLine(depth)
		} else if r.nextLine(); rest == ":" && (r.at.Column > mapping.Column || r.at.Column == mapping.Column && r.atItem()) {
			field.Value, err = r.value(depth)
		} else {
			err = errNotSimple
		}
		mapping.Fields = append(mapping.Fields, field)
	}
	mapping.shrink()
	return mapping, err
}

// lastOnLine reads a scalar, [] or {}.
func (r *blockReader) lastOnLine(depth int) (*Node, error) {
	node, rest := r.scalar()
	switch {
	case r.line == "[]" && depth < maxDepth:
		node = &Node{Kind: List, Position: r.at}
	case r.line == "{}" && depth < maxDepth:
		node = &Node{Kind: Map, Position: r.at}
	case node == nil || rest != "":
		return nil, errNotSimple
	}
	r.nextLine()
	return node, r.count()
}

// scalar returns the scalar that starts the line, or nil, and what follows it. It consumes nothing.
func (r *blockReader) scalar() (node *Node, rest string) {
	if quoted, found := strings.CutPrefix(r.line, `"`); found {
		return r.restOfQuoted(quoted)
	}
	rest = strings.TrimLeftFunc(r.line, func(char rune) bool {
		return char >= 'a' && char <= 'z' || char >= 'A' && char <= 'Z' || strings.ContainsRune("0123456789/_.+-", char)
	})
	// Dashes and dots alone are YAML's own marks.
	word := r.line[:len(r.line)-len(rest)]
	node, err := plainScalar(word, r.at)
	if err != nil || strings.Trim(word, "-.") == "" {
		return nil, r.line
	}
	return node, rest
}

// restOfQuoted knows the escapes that YAML shares with Go.
func (r *blockReader) restOfQuoted(quoted string) (node *Node, rest string) {
	var text []byte
	for rest = quoted; !strings.HasPrefix(rest, `"`); {
		char, _, tail, err := strconv.UnquoteChar(rest, '"')
		escaped := err == nil && rest[0] == '\\'
		if err != nil || escaped && rest[1] >= '0' && rest[1] <= '7' || !escaped && (char == utf8.RuneError || needsEscape(char)) {
			return nil, r.line
		}
		text, rest = utf8.AppendRune(text, char), tail
	}
	node = &Node{Kind: String, Text: quoted[:len(quoted)-len(rest)], Position: r.at}
	if node.Text != string(text) {
		node.Text = string(text)
	}
	return node, rest[1:]
}
