// Package redact keeps the values of custom actions' Args, where people put passwords, out of quoted text.
package redact

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"clusterform/internal/document"
)

// Mask stands in for a hidden value.
const Mask = "(hidden)"

// A value shorter than this is hidden only as a whole word, or an argument "1" would spoil every id.
const shortValue = 5

// Values are the texts to hide.
type Values []string

// In collects the Args of the given configs, of any release. A nil config has none.
func In(configs ...*document.Node) Values {
	var values Values
	for _, config := range configs {
		values.collect(config, false)
	}
	return values.With(nil)
}

// With returns the values of both sets.
func (v Values) With(more Values) Values {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(v, more))))
}

func (v *Values) collect(node *document.Node, inArgs bool) {
	if node == nil {
		return
	}
	if inArgs {
		v.add(node.Text)
	}
	for _, item := range node.Items {
		v.collect(item, inArgs)
	}
	for _, field := range node.Fields {
		v.collect(field.Value, inArgs || field.Key == "Args")
	}
}

// add also covers the forms in which logs show a value: escaped, or one line at a time.
func (v *Values) add(text string) {
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	escaped := unquoted(strconv.Quote(text))
	singleQuoted := strings.NewReplacer(`\"`, `"`, `'`, `\'`).Replace(escaped)
	forms := []string{text, escaped, singleQuoted, strings.ReplaceAll(escaped, `\"`, `"`), unquoted(strconv.QuoteToASCII(text))}
	for _, form := range append(forms, strings.Split(text, "\n")...) {
		if form = strings.TrimSpace(form); form != "" {
			*v = append(*v, form)
		}
	}
}

// Hide replaces every value in the text with Mask.
func (v Values) Hide(text string) string {
	if len(v) == 0 {
		return text
	}
	hidden := make([]bool, len(text))
	for _, value := range v {
		for from := 0; ; {
			offset := strings.Index(text[from:], value)
			if offset < 0 {
				break
			}
			start, end := from+offset, from+offset+len(value)
			if len(value) >= shortValue || standsAlone(text, start, end) {
				for i := start; i < end; i++ {
					hidden[i] = true
				}
			}
			from = start + 1
		}
	}
	var out strings.Builder
	for i := range len(text) {
		switch {
		case !hidden[i]:
			out.WriteByte(text[i])
		case i == 0 || !hidden[i-1]:
			out.WriteString(Mask)
		}
	}
	return out.String()
}

func standsAlone(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return !inWord(before) && !inWord(after)
}
