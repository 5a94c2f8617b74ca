package cfntemplate

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"clusterform/internal/document"
)

// source is a template's text, in which the characters of a string are found.
type source struct {
	text []rune
	// lines holds the index at which each line starts.
	lines []int
}

func newSource(text string) *source {
	s := &source{text: []rune(text), lines: []int{0}}
	for i, char := range s.text {
		if char == '\n' || char == '\r' && s.at(i+1) != '\n' {
			s.lines = append(s.lines, i+1)
		}
	}
	return s
}

// at returns 0 beyond the end.
func (s *source) at(index int) rune {
	if index >= len(s.text) {
		return 0
	}
	return s.text[index]
}

func (s *source) index(at document.Position) int {
	if at.Line < 1 || at.Line > len(s.lines) {
		return len(s.text)
	}
	return s.lines[at.Line-1] + max(at.Column-1, 0)
}

func (s *source) position(index int) document.Position {
	line, _ := slices.BinarySearch(s.lines, index+1)
	return document.Position{Line: line, Column: index - s.lines[line-1] + 1}
}

func (s *source) skip(index int, while func(rune) bool) int {
	for index < len(s.text) && while(s.text[index]) {
		index++
	}
	return index
}

// content passes over a scalar's tag, anchor, block header or opening quote.
func (s *source) content(index int) (start int, quote rune) {
	inLine := func(char rune) bool { return char != '\n' && char != '\r' }
	for {
		switch index = s.skip(index, unicode.IsSpace); s.at(index) {
		case '!', '&':
			index = s.skip(index, func(char rune) bool { return !unicode.IsSpace(char) })
		case '#':
			index = s.skip(index, inLine)
		case '|', '>':
			return s.skip(index, inLine), 0
		case '"', '\'':
			return index + 1, s.at(index)
		default:
			return index, 0
		}
	}
}

// read returns the character that is spelled at an index, and the index after it.
func (s *source) read(index int, quote rune) (char rune, next int) {
	switch char = s.at(index); {
	case char == '\'' && quote == '\'':
		return char, index + len(`''`)
	case char != '\\' || quote != '"':
		return char, index + 1
	}
	char, index = s.at(index+1), index+len(`\n`)
	if strings.ContainsRune("nrtfvN_LP", char) {
		return ' ', index
	}
	digits := map[rune]int{'x': 2, 'u': 4, 'U': 8}[char]
	if digits == 0 || index+digits > len(s.text) {
		return char, index
	}
	code, _ := strconv.ParseInt(string(s.text[index:index+digits]), 16, 32) // The parser has checked it.
	if char, index = rune(code), index+digits; utf16.IsSurrogate(char) && char < 0xDC00 {
		low, end := s.read(index, quote)
		return utf16.DecodeRune(char, low), end
	}
	return char, index
}

// trace returns the place of each byte of a scalar. Quoting and folding change only white space and escapes, so the
// other characters match the source one by one. If they do not, every byte gets the scalar's own place.
func (s *source) trace(scalar *document.Node) []document.Position {
	origins := slices.Repeat([]document.Position{scalar.Position}, len(scalar.Text))
	index, quote := s.content(s.index(scalar.Position))
	for offset, char := range scalar.Text {
		spelled, next := s.read(index, quote)
		for !unicode.IsSpace(char) && unicode.IsSpace(spelled) {
			index = next
			spelled, next = s.read(index, quote)
		}
		origins[offset] = s.position(index)
		if unicode.IsSpace(char) {
			continue
		}
		if spelled != char {
			return slices.Repeat([]document.Position{scalar.Position}, len(scalar.Text))
		}
		index = next
	}
	return origins
}
