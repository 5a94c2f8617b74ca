package document

import (
	"bytes"
	"fmt"
)

const (
	// MaxSize is the most bytes of text that Parse and ParseJSON read.
	MaxSize = 1 << 20
	// maxDepth is how many lists and maps may be open at once.
	maxDepth = 64
)

// Causes that both readers report.
const (
	emptyDocument = "the document is empty"
	codeFence     = "```"
	fenced        = "this is a Markdown code fence; remove the " + codeFence + " lines"
)

// Error says where and why text is not a document. It may name a key, but never quotes a value.
type Error struct {
	// Position is zero where the fault has no one place.
	Position
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

func errorAt(at Position, format string, args ...any) error {
	return &Error{Position: at, Message: fmt.Sprintf(format, args...)}
}

func tooDeep(at Position) error {
	return errorAt(at, "lists and maps are nested deeper than the limit of %d levels", maxDepth)
}

func duplicateKey(key string, first, again Position) error {
	return errorAt(again, "duplicate key %.80q, first given at line %d, column %d; keep one of them",
		key, first.Line, first.Column)
}

func checkSize(data []byte) error {
	if len(data) > MaxSize {
		return errorAt(Position{}, "the document is larger than the limit of 1 MB (%d bytes)", MaxSize)
	}
	return nil
}

// ParseJSON reads one JSON value in UTF-8. It refuses duplicate keys, text that is not Unicode, more than MaxSize
// bytes and more than 64 levels. Every error is an *Error.
func ParseJSON(data []byte) (*Node, error) {
	if err := checkSize(data); err != nil {
		return nil, err
	}
	return readJSON(bytes.TrimPrefix(data, []byte(byteOrderMark)))
}

// Parse reads a file of JSON or YAML, in UTF-8, UTF-16 or UTF-32, within the limits of ParseJSON. YAML means what it
// means to PyYAML's safe_load, except that a date stays the text that was written. Every error is an *Error.
func Parse(data []byte) (*Node, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	if err := checkSize(text); err != nil {
		return nil, err
	}
	return ParseStored(text)
}

// ParseJSONFile is Parse for a file that must be JSON. Much broken JSON is sound YAML, which Parse would accept.
func ParseJSONFile(data []byte) (*Node, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	return ParseJSON(text)
}

// ParseStored is Parse for UTF-8 that a program wrote, such as a deployed template or config. It has no size limit.
func ParseStored(text []byte) (*Node, error) {
	node, jsonErr := readJSON(text)
	if jsonErr == nil {
		return node, nil
	}
	node, yamlErr := readYAML(text)
	if yamlErr != nil && startsLikeJSON(text) {
		return nil, jsonErr
	}
	return node, yamlErr
}

func startsLikeJSON(text []byte) bool {
	const space = " \t\r\n"
	rest, isMap := bytes.CutPrefix(bytes.TrimLeft(text, space), []byte("{"))
	if rest = bytes.TrimLeft(rest, space); bytes.HasPrefix(rest, []byte("//")) || bytes.HasPrefix(rest, []byte("/*")) {
		return true
	}
	return isMap && bytes.HasPrefix(rest, []byte(`"`))
}
