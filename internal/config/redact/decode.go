package redact

import (
	"encoding/json"
	"hash/maphash"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxLayers is how often a value may have been quoted, as by the shell, then Chef's log, then JSON.
const maxLayers = 3

// decoded is text with some layers of quoting undone.
type decoded struct {
	text string
	// origin has the offset in the original text of each byte, and of the end.
	origin []int
}

// An escaping is one way to quote text.
type escaping struct {
	escape *regexp.Regexp
	decode func(escape string) string
}

var escapings = sync.OnceValue(func() []escaping {
	return []escaping{
		{regexp.MustCompile(`'\\''|'"'"'`), func(string) string { return "'" }},
		{regexp.MustCompile(`''`), func(string) string { return "'" }},
		{regexp.MustCompile(`\\(?:u[dD][89abAB]\w\w\\u\w{4}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|x[[:xdigit:]]{2}|[0-3][0-7]{2}|.)`), decodeBackslash},
		// Python writes a Latin-1 character as others write a byte.
		{regexp.MustCompile(`\\x[a-f][[:xdigit:]]`), func(escape string) string { return decodeBackslash(`\u00` + escape[2:]) }},
		{regexp.MustCompile(`%[[:xdigit:]]{2}`), func(escape string) string {
			text, _ := url.PathUnescape(escape) // The pattern admits only valid escapes.
			return text
		}},
	}
})

// decodeBackslash reads an escape of JSON, Python, Ruby, Go or the shell.
func decodeBackslash(escape string) (text string) {
	if json.Unmarshal([]byte(`"`+escape+`"`), &text) == nil {
		return text
	}
	if text, err := strconv.Unquote(`"` + escape + `"`); err == nil {
		return text
	}
	return escape[1:]
}

// eachDecoding visits the text, and whatever it may have been before it was quoted.
func eachDecoding(text string, visit func(decoded)) {
	origin := make([]int, len(text)+1)
	for i := range origin {
		origin[i] = i
	}
	// A log line can be long, so only its hash is kept, with the number of layers that were left to undo.
	seed, seen := maphash.MakeSeed(), map[uint64]int{}
	var descend func(decoded, int)
	descend = func(current decoded, layers int) {
		hash := maphash.String(seed, current.text)
		if before, visited := seen[hash]; !visited {
			visit(current)
		} else if before >= layers {
			return
		}
		if seen[hash] = layers; layers > 0 {
			for _, e := range escapings() {
				descend(e.undo(current), layers-1)
			}
		}
	}
	descend(decoded{text, origin}, maxLayers)
}

func (e escaping) undo(quoted decoded) decoded {
	matches := e.escape.FindAllStringIndex(quoted.text, -1)
	if matches == nil {
		return quoted
	}
	var text strings.Builder
	origin, done := make([]int, 0, len(quoted.origin)), 0
	for _, match := range matches {
		meant := e.decode(quoted.text[match[0]:match[1]])
		text.WriteString(quoted.text[done:match[0]] + meant)
		origin = append(origin, quoted.origin[done:match[0]]...)
		origin = append(origin, slices.Repeat(quoted.origin[match[0]:match[0]+1], len(meant))...)
		done = match[1]
	}
	return decoded{text.String() + quoted.text[done:], append(origin, quoted.origin[done:]...)}
}
