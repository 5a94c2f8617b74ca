package config

import (
	"fmt"
	"strconv"
	"strings"

	"clusterform/internal/document"
)

// Problem is one way in which a document does not fit the schema.
type Problem struct {
	// Path counts list items from 0, as in Scheduling.SlurmQueues[0].Name. It is empty for the whole document.
	Path string
	document.Position
	// Message says what is wrong and what to do.
	Message string
}

func (p Problem) String() string {
	place := p.Path
	if place == "" {
		place = "the config"
	}
	if p.Line > 0 {
		place += fmt.Sprintf(" (line %d, column %d)", p.Line, p.Column)
	}
	return place + ": " + p.Message
}

// Problems is the error of DecodeFor, in the document's order.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

// Locate returns where a path is in a config: at a scalar's value, at the key of anything else. A list's item is
// named by its index or by its identifying key, as in SlurmQueues[0] or SlurmQueues[q1]. For a path that is not
// there, it returns the place of the nearest section above that is.
func Locate(config *document.Node, path string) document.Position {
	if config == nil {
		return document.Position{}
	}
	node, field, at := config, anySchema(), config.Position
	for path != "" {
		var next *document.Node
		if rest, isItem := strings.CutPrefix(path, "["); isItem {
			var name string
			name, path, _ = strings.Cut(rest, "]")
			if next = field.item(node, name); next != nil {
				at = next.Position
			}
		} else {
			end := strings.IndexAny(path+".", ".[")
			key := path[:end]
			next, field, path = node.Get(key), field.Child(key), path[end:]
			if next != nil {
				at = placeOf(node, key)
			}
		}
		if next == nil {
			break
		}
		node, path = next, strings.TrimPrefix(path, ".")
	}
	return at
}

func (f *Field) item(list *document.Node, name string) *document.Node {
	if index, err := strconv.Atoi(name); err == nil && index >= 0 && index < len(list.Items) {
		return list.Items[index]
	}
	for _, item := range list.Items {
		if f != nil && item.Get(f.By).Scalar() == name {
			return item
		}
	}
	return nil
}

func placeOf(section *document.Node, key string) document.Position {
	for _, entry := range section.Fields {
		if entry.Key != key {
			continue
		}
		if kind := entry.Value.Kind; kind == document.Map || kind == document.List || kind == document.Null {
			return entry.Position
		}
		return entry.Value.Position
	}
	return section.Position
}
