// Package suggest finds the name that a typo was meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// longestName bounds the work on text that cannot be a typo of any name.
	longestName = 128
	// shortestPart is the least that one name must share with another to count as a part of it.
	shortestPart = 4
)

// Nearest returns the known name that is most like name, ignoring case, or "" if none is near. A name is near if a
// few edits lead to it or, failing that, if one of the two contains the other. The first of equally near names wins.
func Nearest(name string, known []string) string {
	if name == "" || len(name) > longestName {
		return ""
	}
	name = strings.ToLower(name)
	nearest, lowest := "", 0
	for _, candidate := range known {
		if cost, near := distance(name, strings.ToLower(candidate)); near && (nearest == "" || cost < lowest) {
			nearest, lowest = candidate, cost
		}
	}
	return nearest
}

func distance(a, b string) (cost int, near bool) {
	if len(a) > len(b) {
		a, b = b, a
	}
	edits := levenshtein.ComputeDistance(a, b)
	// Swapping two letters costs two edits, which even a short name is allowed.
	if edits <= max(2, len(b)/3) && edits < len(a) {
		return edits, true
	}
	return longestName + edits, len(a) >= shortestPart && strings.Contains(b, a)
}
