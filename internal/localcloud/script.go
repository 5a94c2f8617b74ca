package localcloud

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// Phase is a part of a stack operation.
type Phase string

// The phases that a Script can act in.
const (
	Create Phase = "create"
	Update Phase = "update"
	// Rollback follows a failed create or update, a cancellation, or ContinueUpdateRollback.
	Rollback Phase = "rollback"
	// Cleanup deletes what an update, or its rollback, left over.
	Cleanup Phase = "cleanup"
	Delete  Phase = "delete"
)

// Script makes one resource misbehave in the phases that start from now on. In an update or a rollback that resource
// takes part even if it has not changed.
type Script struct {
	// Stack is a top-level stack's name or id, or "" for any.
	Stack string
	Phase Phase
	// Resource is a type, a logical id or the start of one, at any depth. Of several matches the shortest counts.
	Resource string
	// Stall keeps the resource in progress for that much longer, or Forever.
	Stall time.Duration
	// Fail is the reason with which the resource then fails. Without one it succeeds.
	Fail string
	// Invalid is the reason with which the resource fails the validation before a Create or an Update.
	Invalid string
	// Bounce is the reason with which a Delete returns to the stack's earlier status, having deleted nothing.
	Bounce string
	// Times is how many phases the script acts in, or 0 for all.
	Times int
}

type script struct {
	Script
	used    int
	cleared bool
}

// Script adds a script. Of two for the same resource, the later one waits until the earlier one is used up.
func (c *Cloud) Script(s Script) {
	defer c.enter()()
	c.formation.scripts = append(c.formation.scripts, &script{Script: s})
}

// ClearScripts removes every script. The resources that they were stalling succeed.
func (c *Cloud) ClearScripts() {
	defer c.enter()()
	for _, each := range c.formation.scripts {
		each.cleared = true
	}
	c.formation.scripts = nil
}

func (s *script) applies(root *stack, phase Phase) bool {
	return s.Phase == phase && (s.Times == 0 || s.used < s.Times) && slices.Contains([]string{"", root.Name, root.ID}, s.Stack)
}

// assignScripts gives the scripts of a phase that is starting their resources.
func (f *formation) assignScripts(root *stack, phase Phase) {
	root.scripted = map[string]*script{}
	for _, each := range f.scripts {
		if !each.applies(root, phase) || each.Bounce != "" {
			continue
		}
		if target := each.choose(root.candidates(phase)); target != "" && root.scripted[target] == nil {
			root.scripted[target] = each
			each.used++
		}
	}
}

// bounce returns the reason why a delete that is starting will be cancelled, or "".
func (f *formation) bounce(root *stack) string {
	for _, each := range f.scripts {
		if each.applies(root, Delete) && each.Bounce != "" {
			each.used++
			return each.Bounce
		}
	}
	return ""
}

// candidates returns the types, by path, of the resources that can take part in a phase.
func (s *stack) candidates(phase Phase) map[string]string {
	types := map[string]string{}
	if phase != Cleanup {
		for at, r := range s.Flatten() {
			types[at] = r.Type
		}
		return types
	}
	wanted := s.Flatten()
	s.walk(func(owner *stack, name string, r *resource) {
		if wanted[owner.path(name)] == nil {
			types[owner.path(name)] = r.Type
		}
	})
	return types
}

func (s *script) choose(types map[string]string) string {
	matches := slices.DeleteFunc(slices.Collect(maps.Keys(types)), func(at string) bool {
		return at != s.Resource && types[at] != s.Resource && !strings.HasPrefix(path.Base(at), s.Resource)
	})
	if len(matches) == 0 {
		return ""
	}
	return slices.MinFunc(matches, func(a, b string) int {
		return cmp.Or(cmp.Compare(len(path.Base(a)), len(path.Base(b))), cmp.Compare(a, b))
	})
}

// involves reports whether a script acts on a resource, or on one inside it.
func (s *stack) involves(logicalID string) bool {
	at := s.path(logicalID)
	for target := range s.root().scripted {
		if target == at || strings.HasPrefix(target, at+"/") {
			return true
		}
	}
	return false
}
