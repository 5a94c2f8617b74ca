package builtin

import (
	"slices"
	"strings"

	"clusterform/internal/check/update"
	"clusterform/template"
)

// markReplacements sets what the compiler found that an update would destroy on the changes that cause it.
func markReplacements(changes []update.Change, replacements []template.Replacement) []update.Change {
	for _, replacement := range replacements {
		causes := func(change update.Change) bool {
			return within(change.Path, replacement.Path) || within(replacement.Path, change.Path)
		}
		known := func(change update.Change) bool { return change.Storage != "" && change.Storage == replacement.Storage }
		if slices.ContainsFunc(changes, known) {
			continue
		}
		if !slices.ContainsFunc(changes, causes) {
			changes = append(changes, update.Change{Path: replacement.Path, Old: "(deployed)", New: "(changed)"})
		}
		for i := range changes {
			if causes(changes[i]) {
				mark(&changes[i], replacement)
			}
		}
	}
	return changes
}

func mark(change *update.Change, replacement template.Replacement) {
	if replacement.Storage == "" {
		change.ReplacesHeadNode()
		return
	}
	change.ReplacesStorage(replacement.Storage)
}

// within reports whether a path is the section's own, or lies inside it.
func within(path, section string) bool {
	rest, found := strings.CutPrefix(path, section)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
