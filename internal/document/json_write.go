package document

import (
	"fmt"
	"unicode/utf8"
)

// JSON returns the document indented by two spaces, with a final newline.
func (n *Node) JSON() []byte { return append(appendJSON(nil, n, "\n"), '\n') }

// CompactJSON returns the document on one line, without spaces.
func (n *Node) CompactJSON() []byte { return appendJSON(nil, n, "") }

// MarshalJSON lets a Node stand inside a value that encoding/json writes.
func (n *Node) MarshalJSON() ([]byte, error) { return n.CompactJSON(), nil }

// appendJSON starts each line with lineStart, which is empty for the compact form.
func appendJSON(out []byte, n *Node, lineStart string) []byte {
	switch {
	case n == nil || n.Kind == Null:
		return append(out, "null"...)
	case n.Kind == String:
		return appendQuoted(out, n.Text)
	case n.Kind != List && n.Kind != Map:
		return append(out, n.Text...)
	}
	brackets, count := "[]", len(n.Items)
	if n.Kind == Map {
		brackets, count = "{}", len(n.Fields)
	}
	inner, colon := "", ":"
	if lineStart != "" {
		inner, colon = lineStart+"  ", ": "
	}
	out = append(out, brackets[0])
	for i := range count {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, inner...)
		if n.Kind == Map {
			out = append(appendQuoted(out, n.Fields[i].Key), colon...)
			out = appendJSON(out, n.Fields[i].Value, inner)
		} else {
			out = appendJSON(out, n.Items[i], inner)
		}
	}
	if count > 0 {
		out = append(out, lineStart...)
	}
	return append(out, brackets[1])
}

// appendQuoted writes a string so that JSON and YAML both read it: what YAML forbids or folds is escaped too.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for _, char := range text {
		switch {
		case char == '"' || char == '\\':
			out = append(out, '\\', byte(char))
		case char == '\n':
			out = append(out, `\n`...)
		case char == '\r':
			out = append(out, `\r`...)
		case char == '\t':
			out = append(out, `\t`...)
		case needsEscape(char):
			out = fmt.Appendf(out, `\u%04x`, char)
		default:
			out = utf8.AppendRune(out, char)
		}
	}
	return append(out, '"')
}

// needsEscape reports whether YAML forbids or folds the character inside quotes.
func needsEscape(char rune) bool {
	return char < ' ' || !printable(char) || char == '\u0085' || char == '\u2028' || char == '\u2029' || char == '\uFEFF'
}

// printable reports whether a YAML file may hold the character as it is.
func printable(char rune) bool {
	if char < 0xA0 {
		return char >= ' ' && char <= '~' || char == '\t' || char == '\n' || char == '\r' || char == '\u0085'
	}
	return char != 0xFFFE && char != 0xFFFF
}
