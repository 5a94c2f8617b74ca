package document

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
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
	placeholder   = "nothing fills {{Name}} in: write ${Name}, and give its value in ConfigVariables or with Fn::Sub"
)

// ErrTooManyValues is the error for a document beyond a Parser's MaxValues.
var ErrTooManyValues error = &Error{Message: "the document has too many values"}

// Error says where and why text is not a document. It may name a key, but never quotes a value.
type Error struct {
	// Position is zero where the error has no single place.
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

// Parser reads documents. The zero Parser has no limit on the number of values.
type Parser struct {
	// MaxValues counts scalars, lists and maps, with aliases expanded. Each takes about 150 bytes of memory.
	// In YAML's flow style they take more, and a large collection counts up to three times.
	MaxValues int
	expand    func(root *yaml.Node)
}

// ParseJSON is Parser.ParseJSON with no limit on values.
func ParseJSON(data []byte) (*Node, error) { return Parser{}.ParseJSON(data) }

// Parse is Parser.Parse with no limit on values.
func Parse(data []byte) (*Node, error) { return Parser{}.Parse(data) }

// ParseJSON reads one JSON value in UTF-8. It refuses duplicate keys, text that is not Unicode, more than MaxSize
// bytes and more than 64 levels. Every error is an *Error.
func (p Parser) ParseJSON(data []byte) (*Node, error) {
	if err := checkSize(data); err != nil {
		return nil, err
	}
	return p.readJSON(string(bytes.TrimPrefix(data, []byte(byteOrderMark))))
}

// Parse reads a file of JSON or YAML, in UTF-8, UTF-16 or UTF-32, within the limits of ParseJSON. YAML means what it
// means to PyYAML's safe_load, except that a date stays the text that was written. Every error is an *Error.
func (p Parser) Parse(data []byte) (*Node, error) {
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	return p.read(string(text))
}

// Text returns a file's text as the readers see it: in UTF-8, without a byte order mark, and within MaxSize.
func Text(data []byte) ([]byte, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	return text, checkSize(text)
}

// ParseJSONFile is Parse for a file that must be JSON. Much broken JSON is valid YAML, which Parse would accept.
func ParseJSONFile(data []byte) (*Node, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	return ParseJSON(text)
}

// ParseStored is Parse for UTF-8 that a program wrote, such as a deployed template or config. It has no size limit.
func ParseStored(text []byte) (*Node, error) { return Parser{}.read(string(text)) }

// ParseTagged is ParseStored for YAML that has tags of its own. expand rewrites them in the library's tree.
func ParseTagged(text []byte, expand func(root *yaml.Node)) (*Node, error) {
	return Parser{expand: expand}.read(string(text))
}

// version2Section starts a section of a ParallelCluster 2 config.
var version2Section = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\[(global|aws|cluster [^\]\n]+)\]`) })

func (p Parser) read(text string) (*Node, error) {
	node, jsonErr := p.readJSON(text)
	if jsonErr == nil || errors.Is(jsonErr, ErrTooManyValues) {
		return node, jsonErr
	}
	node, yamlErr := p.readBlockYAML(text)
	if errors.Is(yamlErr, errNotSimple) || p.expand != nil {
		node, yamlErr = p.readYAML([]byte(text))
	}
	switch {
	case yamlErr == nil:
		return node, nil
	case startsLikeJSON(text):
		return nil, jsonErr
	}
	if found := version2Section().FindStringIndex(text); found != nil {
		return nil, errorAt(positionAfter([]byte(text[:found[0]])), "this is a ParallelCluster 2 config; convert it with pcluster3-config-converter")
	}
	return nil, yamlErr
}

// valueCounter enforces a Parser's limit.
type valueCounter struct {
	Parser
	values int
}

func (c *valueCounter) count() error {
	if c.values++; c.MaxValues > 0 && c.values > c.MaxValues {
		return ErrTooManyValues
	}
	return nil
}

func startsLikeJSON(text string) bool {
	const space = " \t\r\n"
	rest, isMap := strings.CutPrefix(strings.TrimLeft(text, space), "{")
	if rest = strings.TrimLeft(rest, space); strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") {
		return true
	}
	return isMap && strings.HasPrefix(rest, `"`)
}
