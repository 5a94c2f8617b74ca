package diagnosis

import (
	"regexp"
	"strings"
	"unicode"
)

// Sentences joins texts, and ends each with a full stop unless it has an end of its own.
func Sentences(texts ...string) string {
	var parts []string
	for _, text := range texts {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		if !strings.ContainsAny(text[len(text)-1:], ".?!:") {
			text += "."
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " ")
}

// Shorten cuts a text to at most that many bytes, and marks the cut.
func Shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + " [...]"
}

// escapeSequence matches a terminal's colour codes and titles. rsyslog writes their ESC as #033.
var escapeSequence = regexp.MustCompile(`(\x1b\[|#033\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b]*(\a|\x1b\\)|\x1b[ -/]*[0-~]`)

// Printable returns a text as one line without escape sequences or control characters.
func Printable(text string) string {
	words := strings.FieldsFunc(escapeSequence.ReplaceAllString(strings.ToValidUTF8(text, ""), ""), func(char rune) bool {
		return unicode.IsSpace(char) || !unicode.IsPrint(char)
	})
	return strings.Join(words, " ")
}

// clean makes a node's or AWS's text fit to quote. It redacts twice: a secret can hold white space, or be split by a colour code.
func (c *Client) clean(text string) string { return c.secrets.Hide(Printable(c.secrets.Hide(text))) }
