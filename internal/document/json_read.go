package document

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// jsonReader exists because encoding/json gives no positions, lets the last of two equal keys win, replaces broken
// characters silently and quotes the text in its errors.
type jsonReader struct {
	valueCounter
	text   string
	offset int
	// at is the position of the byte at counted, which trails offset.
	at      Position
	counted int
}

func (p Parser) readJSON(text string) (*Node, error) {
	r := jsonReader{valueCounter: valueCounter{Parser: p}, text: text, at: Position{Line: 1, Column: 1}}
	if r.skipSpace(); r.done() {
		return nil, errorAt(Position{}, emptyDocument)
	}
	node, err := r.value(0)
	if err != nil {
		return nil, err
	}
	if r.skipSpace(); !r.done() {
		return nil, r.expected("nothing more after the document's end")
	}
	return node, nil
}

func (r *jsonReader) done() bool { return r.offset >= len(r.text) }

func (r *jsonReader) rest() string { return r.text[r.offset:] }

func (r *jsonReader) skipSpace() {
	for !r.done() && strings.IndexByte(" \n\t\r", r.text[r.offset]) >= 0 {
		r.offset++
	}
}

// accept passes over the token if it comes next.
func (r *jsonReader) accept(token string) bool {
	found := strings.HasPrefix(r.rest(), token)
	if found {
		r.offset += len(token)
	}
	return found
}

func (r *jsonReader) position() Position {
	r.at, r.counted = r.at.after(r.text[r.counted:r.offset]), r.offset
	return r.at
}

// expected reports a syntax error, with its cause where that is a common one.
func (r *jsonReader) expected(what string) error {
	cause := ""
	switch char, _ := utf8.DecodeRuneInString(r.rest()); {
	case r.done():
		cause = ", but the text ends here"
	case strings.HasPrefix(r.rest(), "${"):
		cause = "; a ${...} variable was not filled in"
	case char == '{' && strings.HasSuffix(r.text[:r.offset], "{"):
		cause = "; " + placeholder
	case strings.HasPrefix(r.rest(), codeFence):
		cause = "; " + fenced
	case char == 'N' || char == 'I' || char == 'T' || char == 'F':
		cause = "; JSON has no NaN, Infinity, None, True or False, and text goes in double quotes"
	case char == '#' || char == '/':
		cause = "; JSON has no comments"
	case strings.ContainsRune("'‘’“”", char):
		cause = `; JSON takes only straight double quotes (")`
	case char >= utf8.RuneSelf && !strconv.IsPrint(char):
		cause = "; there is an invisible character here, such as a no-break space"
	}
	return errorAt(r.position(), "invalid JSON: expected %s%s", what, cause)
}

func (r *jsonReader) value(depth int) (*Node, error) {
	node := &Node{Position: r.position()}
	err := r.count()
	switch {
	case err != nil:
	case r.accept(`"`):
		node.Kind = String
		node.Text, err = r.restOfString(node.Position)
	case r.accept("{"):
		node.Kind = Map
		var keys keyIndex
		err = r.entries(node, depth, "}", func() error { return r.field(node, &keys, depth+1) })
	case r.accept("["):
		node.Kind = List
		err = r.entries(node, depth, "]", func() error {
			item, err := r.value(depth + 1)
			node.Items = append(node.Items, item)
			return err
		})
	case r.accept("true"):
		node.Kind, node.Text = Bool, "true"
	case r.accept("false"):
		node.Kind, node.Text = Bool, "false"
	case r.accept("null"):
	default:
		node.Kind = Number
		node.Text, err = r.number()
	}
	return node, err
}

func (r *jsonReader) entries(node *Node, depth int, closer string, entry func() error) error {
	if depth >= maxDepth {
		return tooDeep(node.Position)
	}
	if r.skipSpace(); r.accept(closer) {
		return nil
	}
	for {
		if err := entry(); err != nil {
			return err
		}
		if r.skipSpace(); r.accept(closer) {
			node.shrink()
			return nil
		}
		if !r.accept(",") {
			return r.expected("',' or '" + closer + "'")
		}
		if r.skipSpace(); strings.HasPrefix(r.rest(), closer) {
			return errorAt(r.position(), "invalid JSON: remove the trailing comma before this '%s'", closer)
		}
	}
}

func (r *jsonReader) field(parent *Node, keys *keyIndex, depth int) error {
	at := r.position()
	if !r.accept(`"`) {
		return r.expected("a key in double quotes")
	}
	key, err := r.restOfString(at)
	if err != nil {
		return err
	}
	if first := keys.find(parent.Fields, key); first >= 0 {
		return duplicateKey(key, parent.Fields[first].Position, at)
	}
	if r.skipSpace(); !r.accept(":") {
		return r.expected("':' after the key")
	}
	r.skipSpace()
	value, err := r.value(depth)
	parent.Fields = append(parent.Fields, Field{Key: key, Value: value, Position: at})
	return err
}

func (r *jsonReader) number() (string, error) {
	rest := r.rest()
	if !startsLikeNumber(rest) {
		return "", r.expected("a value")
	}
	text := rest[:len(rest)-len(strings.TrimLeft(rest, "+-.0123456789eE"))]
	if !json.Valid([]byte(text)) {
		return "", r.expected("a number such as 7, -0.5 or 1e3, with no leading zero; put text in double quotes")
	}
	r.offset += len(text)
	return text, nil
}

func startsLikeNumber(text string) bool {
	return text != "" && strings.IndexByte("+-.0123456789", text[0]) >= 0
}

// restOfString reads from after the opening quote.
func (r *jsonReader) restOfString(opened Position) (string, error) {
	var unescaped []byte
	for start := r.offset; !r.done(); {
		switch char, size := utf8.DecodeRuneInString(r.rest()); {
		case char == '"':
			r.offset++
			return string(unescaped) + r.text[start:r.offset-1], nil
		case char == '\\':
			unescaped = append(unescaped, r.text[start:r.offset]...)
			meant, err := r.escape()
			if err != nil {
				return "", err
			}
			unescaped, start = utf8.AppendRune(unescaped, meant), r.offset
		case char == '\n' || char == '\r':
			return "", errorAt(r.position(), `invalid JSON: the line ends inside a string; close its quote, or write \n`)
		case char < ' ':
			return "", errorAt(r.position(), `invalid JSON: a string holds a tab or control character; escape it, as in \t`)
		case char == utf8.RuneError && size == 1:
			return "", errorAt(r.position(), notUTF8)
		default:
			r.offset += size
		}
	}
	return "", errorAt(opened, "invalid JSON: the text ends inside the string that starts here")
}

func (r *jsonReader) escape() (rune, error) {
	at := r.position()
	if rest := r.rest(); len(rest) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, rest[1]); i >= 0 {
			r.offset += 2
			return rune("\"\\/\b\f\n\r\t"[i]), nil
		}
	}
	char, ok := r.hexEscape()
	if !ok {
		return 0, errorAt(at, `invalid JSON: unknown escape; write a backslash as \\`)
	}
	if utf16.IsSurrogate(char) {
		low, _ := r.hexEscape()
		if char = utf16.DecodeRune(char, low); char == utf8.RuneError {
			return 0, errorAt(at, "invalid JSON: this escape is half of a surrogate pair, not a character")
		}
	}
	return char, nil
}

func (r *jsonReader) hexEscape() (rune, bool) {
	const length = len(`\u0000`)
	rest := r.rest()
	if len(rest) < length || !strings.HasPrefix(rest, `\u`) {
		return 0, false
	}
	code, err := strconv.ParseUint(rest[2:length], 16, 16)
	r.offset += length
	return rune(code), err == nil
}
