package config

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"clusterform/internal/config/suggest"
	"clusterform/internal/document"
)

// largestInteger is the last whole number that every JSON reader holds exactly.
const largestInteger = 1<<53 - 1

// fault says why a typed value, or one item of a list, does not fit the field. It is "" if it fits.
// Only a value from a fixed set is quoted: any other could be a secret in the wrong place.
func (f *Field) fault(node *document.Node) string {
	switch f.Kind {
	case KindSection, KindFreeForm:
		if node.Kind != document.Map {
			return mismatch("a map", node)
		}
	case KindFlag:
		if node.Kind != document.Bool {
			return mismatch("true or false", node)
		}
	case KindTextOrFlag:
		if node.Kind != document.Bool && node.Kind != document.String {
			return mismatch("true, false or text", node)
		}
	case KindInteger, KindNumber:
		return f.numberFault(node)
	case KindText:
		return f.textFault(node)
	}
	return ""
}

// explained adds to a fault what may have caused it: another release, or a placeholder of another tool.
func (f *Field) explained(fault string, node *document.Node) string {
	plain, _, _ := strings.Cut(fault, "; did you mean")
	if other := f.otherRelease(func(same *Field) bool { return same.fault(node) == "" }); other != "" {
		return plain + ": " + other
	}
	if name := regexp.MustCompile(`\{\{\s*(\w{1,64})\s*\}\}`).FindStringSubmatch(node.Text); name != nil {
		return fmt.Sprintf("%s; nothing fills {{%s}} in: write ${%[2]s}, and give its value in ConfigVariables or with Fn::Sub", plain, name[1])
	}
	return fault
}

func (f *Field) numberFault(node *document.Node) string {
	wanted := "a number"
	if f.Kind == KindInteger {
		wanted = "a whole number"
	}
	if node.Kind != document.Number {
		return mismatch(wanted, node)
	}
	value := number(node)
	if math.Abs(value) > largestInteger {
		return "is too large a number"
	}
	if f.Kind == KindInteger && value != math.Trunc(value) {
		return "must be a whole number, not a fraction"
	}
	if bounds := f.outOfBounds(value); bounds != "" {
		return "must be " + bounds
	}
	if text := strconv.FormatInt(int64(value), 10); len(f.oneOf) > 0 && !slices.Contains(f.oneOf, text) {
		return fmt.Sprintf("must be %s, not %s", enumerate(f.oneOf, "or"), text)
	}
	return ""
}

func (f *Field) textFault(node *document.Node) string {
	if node.Kind == document.Number || node.Kind == document.Bool {
		return mismatch("text", node) + "; put it in quotes"
	}
	if node.Kind != document.String {
		return mismatch("text", node)
	}
	if len(f.oneOf) > 0 {
		return notOneOf(node.Text, f.oneOf)
	}
	if format, ok := formats[f.format]; ok && !format.matches(node.Text) {
		return "must be " + format.wanted
	}
	// The bounds of a list are those of its length.
	if bounds := f.outOfBounds(float64(utf8.RuneCountInString(node.Text))); bounds != "" && !f.List {
		return "must be " + bounds + " characters long"
	}
	return ""
}

func notOneOf(text string, allowed []string) string {
	if slices.Contains(allowed, text) {
		return ""
	}
	fault := fmt.Sprintf("must be %s, not %.40q", enumerate(allowed, "or"), text)
	if nearest := suggest.Nearest(text, allowed); nearest != "" {
		fault += "; did you mean " + nearest + "?"
	}
	return fault
}

// outOfBounds returns the field's bounds in words if the value breaks them, else "".
func (f *Field) outOfBounds(value float64) string {
	switch {
	case (f.min == nil || value >= float64(*f.min)) && (f.max == nil || value <= float64(*f.max)):
		return ""
	case f.max == nil:
		return fmt.Sprintf("at least %d", *f.min)
	case f.min == nil:
		return fmt.Sprintf("at most %d", *f.max)
	case *f.min == *f.max:
		return fmt.Sprintf("exactly %d", *f.min)
	default:
		return fmt.Sprintf("from %d to %d", *f.min, *f.max)
	}
}

func mismatch(wanted string, node *document.Node) string {
	if node.Kind == document.Null {
		return "is empty; give it " + wanted + ", or leave it out"
	}
	return fmt.Sprintf("must be %s, not %s", wanted, node.Kind)
}

// number returns the value of a number node, which is infinite if it overflows.
func number(node *document.Node) float64 {
	value, _ := strconv.ParseFloat(node.Text, 64)
	return value
}

// enumerate writes "a, b or c".
func enumerate(words []string, conjunction string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
