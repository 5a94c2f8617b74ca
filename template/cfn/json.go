package cfn

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// DynamicReference starts text that CloudFormation replaces with a secret or a parameter. It has no escape.
const DynamicReference = "{{resolve:"

// JSON writes a value compactly. The same value always gives the same bytes.
func JSON(value any) []byte {
	var w writer
	w.value(value)
	return w.buffer
}

// JSONText gives the text of a JSON document whose strings may be intrinsic functions, which CloudFormation fills in.
// What they resolve to is not escaped, so they must stand for ids, names and ARNs.
func JSONText(value any) any {
	w := writer{buffer: make([]byte, 0, 1024), text: &concatenation{}}
	w.value(value)
	w.flush()
	return w.text.value()
}

// EscapeJSON respells JSON text so that CloudFormation finds no dynamic reference in its strings.
func EscapeJSON(text string) string {
	return strings.ReplaceAll(text, DynamicReference, `{\u007b`+DynamicReference[2:])
}

type writer struct {
	buffer []byte
	// text is set for JSONText. It holds what was written before buffer.
	text *concatenation
}

func (w *writer) value(value any) {
	switch value := value.(type) {
	case nil:
		w.buffer = append(w.buffer, "null"...)
	case string:
		w.buffer = append(appendEscaped(append(w.buffer, '"'), value), '"')
	case bool:
		w.buffer = strconv.AppendBool(w.buffer, value)
	case int:
		w.buffer = strconv.AppendInt(w.buffer, int64(value), 10)
	case float64:
		w.buffer = strconv.AppendFloat(w.buffer, value, 'f', -1, 64)
	case json.Number:
		w.buffer = append(w.buffer, value...)
	case json.RawMessage:
		w.verbatim(value)
	case []any:
		list(w, value)
	case []Map:
		list(w, value)
	case Map:
		if w.text != nil && isIntrinsic(value) {
			w.deferred(value)
		} else {
			w.object(value)
		}
	default:
		w.reflected(reflect.ValueOf(value))
	}
}

func (w *writer) reflected(value reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && value.IsNil():
		w.value(nil)
	case kind == reflect.Pointer:
		w.value(value.Elem().Interface())
	case kind == reflect.String:
		w.value(value.String())
	case value.CanInt():
		w.value(int(value.Int()))
	case kind == reflect.Slice:
		items := make([]any, value.Len())
		for i := range items {
			items[i] = value.Index(i).Interface()
		}
		list(w, items)
	default:
		panic(fmt.Sprintf("cfn: a %s is not a template value", value.Type()))
	}
}

func list[T any](w *writer, items []T) {
	w.buffer = append(w.buffer, '[')
	for i, item := range items {
		if i > 0 {
			w.buffer = append(w.buffer, ',')
		}
		w.value(item)
	}
	w.buffer = append(w.buffer, ']')
}

func (w *writer) object(object Map) {
	type field struct {
		key   string
		value any
	}
	fields := make([]field, 0, 16)
	for key, value := range object {
		if !isAbsent(value) {
			fields = append(fields, field{key, value})
		}
	}
	slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.key, b.key) })
	w.buffer = append(w.buffer, '{')
	for i, field := range fields {
		if i > 0 {
			w.buffer = append(w.buffer, ',')
		}
		w.buffer = append(appendEscaped(append(w.buffer, '"'), field.key), '"', ':')
		w.value(field.value)
	}
	w.buffer = append(w.buffer, '}')
}

// deferred writes a JSON string whose content is known only when the stack is deployed.
func (w *writer) deferred(function Map) {
	parts, ok := concatenated(function)
	if !ok {
		parts = []any{function}
	}
	w.buffer = append(w.buffer, '"')
	for _, part := range parts {
		if literal, ok := part.(string); ok {
			w.buffer = appendEscaped(w.buffer, literal)
			continue
		}
		w.flush()
		w.text.add(part)
	}
	w.buffer = append(w.buffer, '"')
}

// flush moves the buffer to the text.
func (w *writer) flush() {
	w.text.add(EscapeJSON(string(w.buffer)))
	w.buffer = w.buffer[:0]
}

// verbatim writes a value that is JSON already. Nothing in it is left out, or taken for a function by JSONText.
func (w *writer) verbatim(value json.RawMessage) {
	for _, r := range string(value) {
		if r < utf8.RuneSelf {
			w.buffer = append(w.buffer, byte(r))
		} else {
			w.buffer = appendEscape(w.buffer, r)
		}
	}
}

func isAbsent(value any) bool {
	switch reflected := reflect.ValueOf(value); reflected.Kind() {
	case reflect.Invalid:
		return true
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return reflected.IsNil()
	default:
		return false
	}
}

// appendEscaped writes ASCII only, since GetTemplate turns other characters into question marks.
func appendEscaped(buffer []byte, text string) []byte {
	start := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c < 0x7f && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		buffer = appendEscape(append(buffer, text[start:i]...), r)
		i += size
		start = i
	}
	return append(buffer, text[start:]...)
}

func appendEscape(buffer []byte, r rune) []byte {
	switch {
	case r == '"' || r == '\\':
		return append(buffer, '\\', byte(r))
	case r == '\n':
		return append(buffer, '\\', 'n')
	case r > 0xffff:
		r -= 0x10000
		return fmt.Appendf(buffer, `\u%04x\u%04x`, 0xd800+r>>10, 0xdc00+r&0x3ff)
	default:
		return fmt.Appendf(buffer, `\u%04x`, r)
	}
}
