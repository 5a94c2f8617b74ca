package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// A value shorter than shortValue counts only as a whole word, or an argument "1" would mask every id.
	shortValue = 5
	// A fragment of a value counts from shortFragment bytes next to an ellipsis, and from longFragment without one.
	shortFragment = 4
	longFragment  = 8
)

// find reports the places of values in the text, and of their truncated forms. The values are sorted.
func (v Values) find(text string, found func(start, end int)) {
	for start := range len(text) {
		if length := max(v.whole(text, start), v.head(text, start), v.tail(text, start)); length > 0 {
			found(start, start+length)
		}
	}
}

// whole returns the length of the longest value at start.
func (v Values) whole(text string, start int) int {
	for rest := text[start:]; rest != ""; {
		i, equal := slices.BinarySearch(v, rest)
		switch {
		case equal && (len(rest) >= shortValue || !endsInWord(text[:start]) && !startsInWord(text[start+len(rest):])):
			return len(rest)
		case equal:
			rest = rest[:len(rest)-1]
		case i == 0:
			return 0
		default:
			rest = rest[:commonPrefix(v[i-1], rest)]
		}
	}
	return 0
}

// head returns the length of a value's beginning at start, if the text shows that it was truncated there.
func (v Values) head(text string, start int) (length int) {
	rest := text[start:]
	i, _ := slices.BinarySearch(v, rest)
	for _, neighbour := range v[max(i-1, 0):min(i+1, len(v))] {
		length = max(length, commonPrefix(neighbour, rest))
	}
	// The value's next character may happen to be the dot or the space that follows the cut.
	length = len(strings.TrimRight(rest[:length], ". "))
	after := rest[length:]
	marked := strings.Trim(after, ".'\" \n") == "" || startsWithEllipsis(strings.TrimLeft(after, `'" [(`))
	if length >= shortFragment && marked && !endsInWord(text[:start]) || length >= longFragment && !startsInWord(after) {
		return length
	}
	return 0
}

// tail returns the length of a later part of a value at start, which is after an ellipsis or at the text's beginning.
func (v Values) tail(text string, start int) (length int) {
	before, rest, least := strings.TrimRight(text[:start], " ])"), text[start:], shortFragment
	if start == 0 {
		least = longFragment
	} else if !strings.HasSuffix(before, "...") && !strings.HasSuffix(before, "…") {
		return 0
	}
	if len(rest) < least {
		return 0
	}
	for _, value := range v {
		for i := strings.Index(value, rest[:least]); i >= 0; i = strings.Index(value, rest[:least]) {
			n := commonPrefix(value[i:], rest)
			if i+n == len(value) || n == len(rest) || startsWithEllipsis(rest[n:]) {
				length = max(length, n)
			}
			value = value[i+n-least+1:]
		}
	}
	return length
}

func commonPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

func startsWithEllipsis(text string) bool {
	return strings.HasPrefix(text, "...") || strings.HasPrefix(text, "…")
}

func startsInWord(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(first) || unicode.IsDigit(first)
}

func endsInWord(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsLetter(last) || unicode.IsDigit(last)
}
