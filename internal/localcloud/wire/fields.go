// Package wire reads requests and writes answers in AWS's query, JSON and XML protocols.
package wire

import (
	"fmt"
	"strconv"
)

// Fields is a request, an answer or a part of either. Its readers return zero values for what is absent.
type Fields map[string]any

// Has reports whether the key was sent, even as an empty list.
func (f Fields) Has(key string) bool {
	_, ok := f[key]
	return ok
}

// Text returns a scalar.
func (f Fields) Text(key string) string {
	if f[key] == nil {
		return ""
	}
	return fmt.Sprint(f[key])
}

// Flag returns a boolean.
func (f Fields) Flag(key string) bool { return f.Text(key) == "true" }

// Number returns an integer.
func (f Fields) Number(key string) int {
	number, _ := strconv.Atoi(f.Text(key))
	return number
}

// Child returns the structure at a path of keys.
func (f Fields) Child(keys ...string) Fields {
	for _, key := range keys {
		f, _ = f[key].(map[string]any)
	}
	return f
}

// items also reads one value as a list, since XML does not tell the two apart.
func (f Fields) items(key string) []any {
	if items, ok := f[key].([]any); ok || f[key] == nil || f[key] == "" {
		return items
	}
	return []any{f[key]}
}

// Texts returns a list of scalars.
func (f Fields) Texts(key string) []string {
	var texts []string
	for _, item := range f.items(key) {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// Children returns a list of structures.
func (f Fields) Children(key string) []Fields {
	var children []Fields
	for _, item := range f.items(key) {
		child, _ := item.(map[string]any)
		children = append(children, child)
	}
	return children
}

// Tags returns a list of Key and Value pairs as a map, which is never nil.
func (f Fields) Tags(key string) map[string]string {
	tags := map[string]string{}
	for _, tag := range f.Children(key) {
		tags[tag.Text("Key")] = tag.Text("Value")
	}
	return tags
}
