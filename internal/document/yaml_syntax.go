package document

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// escapedSlash stands in for the escape \/, which PyYAML knows and the Go parser does not. It is a pair of
// noncharacters, so that columns stay as they are.
const escapedSlash = "\uFDD0\uFDD1"

// noBreakSyntax matches a no-break space that stands where YAML needs a space: as indentation, or after a dash or a key.
var noBreakSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ -]*(\w+:)?\x{A0}`) })

const noBreakSpace = "this line has a no-break space, as text copied from a web page does; use plain spaces"

// checkSpaces refuses an unquoted scalar that was surely meant as structure, though YAML reads it as text.
func checkSpaces(source *yaml.Node) error {
	if source.Style == 0 && strings.Contains(source.Value, "\u00A0") && noBreakSyntax().MatchString(source.Value) {
		return errorAt(positionOf(source), noBreakSpace)
	}
	return nil
}

// parseYAML returns the parser's tree of the text's only document.
func parseYAML(text []byte) (*yaml.Node, error) {
	if i := bytes.IndexFunc(text, func(char rune) bool { return !printable(char) }); i >= 0 {
		return nil, errorAt(positionAfter(text[:i]), "invalid YAML: there is a control character here; remove it")
	}
	source := strings.NewReplacer(`\\`, `\\`, `\/`, escapedSlash).Replace(string(text))
	if bytes.Contains(text, []byte(escapedSlash)) {
		source = string(text)
	}
	restore := len(source) != len(text)
	// PyYAML reads a file that declares 1.2 as 1.1. The Go parser would refuse it.
	if rest, found := strings.CutPrefix(source, "%YAML 1.2"); found {
		source = "%YAML 1.1" + rest
	}

	decoder := yaml.NewDecoder(strings.NewReader(source))
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return nil, errorAt(Position{}, emptyDocument)
	} else if err != nil {
		return nil, syntaxError(decoder, err, text)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, errorAt(positionOf(&second), "a second YAML document starts here; a file holds one config")
	} else if !errors.Is(err, io.EOF) {
		return nil, syntaxError(decoder, err, text)
	}
	if restore {
		restoreSlashes(&first)
	}
	return first.Content[0], nil
}

func restoreSlashes(node *yaml.Node) {
	meant := `\/`
	if node.Style&yaml.DoubleQuotedStyle != 0 {
		meant = "/"
	}
	node.Value = strings.ReplaceAll(node.Value, escapedSlash, meant)
	for _, child := range node.Content {
		restoreSlashes(child)
	}
}

// syntaxError gives the parser's complaint its exact place, and its likely cause.
func syntaxError(decoder *yaml.Decoder, err error, text []byte) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(problem, "line ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	at, opened := mark(decoder, "parser", "problem_mark"), mark(decoder, "parser", "context_mark")
	says := func(part string) bool { return strings.Contains(problem, part) }
	switch line := lineOf(text, at.Line); {
	case says("unknown anchor"):
		// The parser's words would quote the name, which may be a password that starts with a star.
		at, problem = mark(decoder, "event", "start_mark"), "this alias has no anchor before it; put text that starts with * in quotes"
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		problem = "this line is indented with a tab; use spaces"
	case strings.HasPrefix(line, codeFence):
		problem = fenced
	case noBreakSyntax().MatchString(line):
		problem = noBreakSpace
	case noBreakSyntax().MatchString(lineOf(text, at.Line-1)):
		at, problem = Position{Line: at.Line - 1, Column: 1}, noBreakSpace
	case says("unexpected end of stream"):
		at, problem = opened, "the quote that opens here is never closed"
	case says("expected ':'"):
		at, problem = opened, "expected 'key: value' here, with a space after the colon"
	case says("mapping values are not allowed"):
		problem = "a key cannot start here; check this line's indentation and the colon on the line before, and put text that holds ': ' in quotes"
	case says("expected key"), says("expected '-'"), says("sequence entries are not allowed"):
		problem = "this does not line up with the entries before it; check its indentation and quotes"
	case says("cannot start any token"):
		problem = "a value cannot start with this character; put it in quotes"
	case says("unknown escape"):
		problem = `unknown escape; inside double quotes, write a backslash as \\`
	}
	return errorAt(at, "invalid YAML: %s", problem)
}

// mark reads a position out of the decoder, whose errors give no column and often the line of the enclosing map.
// It is zero if a later release of the library keeps it elsewhere.
func mark(decoder *yaml.Decoder, part, name string) Position {
	count := func(unit string) int {
		value := reflect.ValueOf(decoder)
		for _, field := range []string{"parser", part, name, unit} {
			if value = reflect.Indirect(value); value.Kind() != reflect.Struct {
				return 0
			}
			value = value.FieldByName(field)
		}
		if !value.CanInt() {
			return 0
		}
		return int(value.Int()) + 1
	}
	return Position{Line: count("line"), Column: count("column")}
}

func lineOf(text []byte, number int) string {
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return string(line)
		}
	}
	return ""
}
