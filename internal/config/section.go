package config

import (
	"strings"

	"clusterform/internal/document"
)

// Section is embedded in every part of a config, and remembers where that part came from.
type Section struct {
	node *document.Node
	path string
}

func (s *Section) bind(node *document.Node, path string) { s.node, s.path = node, path }

// Present reports whether the user wrote this section, even if empty.
func (s Section) Present() bool { return s.node != nil }

// Given reports whether the user wrote a key of this section, spelled as in the document.
func (s Section) Given(key string) bool { return s.node.Get(key) != nil }

// Path returns the path of this section, or of keys below it, as in Scheduling.SlurmQueues[0].Name.
func (s Section) Path(keys ...string) string {
	if len(keys) == 0 {
		return s.path
	}
	return join(s.path, strings.Join(keys, "."))
}

// Source returns this section as the user wrote it, or nil if it is absent. Callers must not change it.
func (s Section) Source() *document.Node { return s.node }

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
