package localcloud

import (
	"fmt"
	"maps"
	"slices"

	"clusterform/internal/cfntemplate/evaluate"
	"clusterform/internal/localcloud/wire"
)

const userInitiated = "User Initiated"

func (c *Cloud) startCreate(s *stack, rollBack bool) {
	c.formation.assignScripts(s, Create)
	c.create(s, func(failure string) {
		switch {
		case failure == "":
			c.move(s, "CREATE_COMPLETE", "")
			if s.isCluster() {
				c.fleets.publish(s, "RUNNING", c.now)
			}
		case !rollBack:
			c.move(s, "CREATE_FAILED", failure)
		case len(s.validationErrors) > 0:
			// Only this event has the reason.
			c.move(s, "CREATE_FAILED", failure)
			c.rollBackCreate(s, "")
		default:
			c.rollBackCreate(s, failure+"Rollback requested by user.")
		}
	})
}

func (c *Cloud) create(s *stack, end ending) {
	c.move(s, "CREATE_IN_PROGRESS", userInitiated)
	if c.failsValidation(s, end) {
		return
	}
	tasks := map[string]task{}
	for _, name := range slices.Sorted(maps.Keys(s.Resources)) {
		tasks[name] = c.creation(s, name)
	}
	c.run(&pass{stack: s, pending: tasks, failFast: true, end: end})
}

// creation adds a resource of the template to the stack, and returns the task that creates it.
func (c *Cloud) creation(s *stack, name string) task {
	r := &resource{Resource: s.Resources[name]}
	s.resources[name] = r
	if r.Nested == nil {
		return task{verb: creating}
	}
	return task{verb: creating, nested: func(end ending) {
		r.child = c.newStack(s.nestedRevision(r.Resource))
		r.child.parent, r.child.logicalID = s, name
		c.create(r.child, func(failure string) {
			if failure != "" {
				c.move(r.child, "CREATE_FAILED", failure)
				end(fmt.Sprintf("Embedded stack %s was not successfully created: %s", r.child.ID, failure))
				return
			}
			c.move(r.child, "CREATE_COMPLETE", "")
			end("")
		})
	}}
}

func (s *stack) nestedRevision(r *evaluate.Resource) revision {
	tags := wire.Fields(r.Properties).Tags("Tags")
	for key, value := range s.tags {
		if _, own := tags[key]; !own {
			tags[key] = value
		}
	}
	return revision{r.Nested, tags}
}

func (c *Cloud) rollBackCreate(s *stack, reason string) {
	c.formation.assignScripts(s, Rollback)
	c.move(s, "ROLLBACK_IN_PROGRESS", reason)
	c.deleteResources(s, deletion{}, func(failure string) {
		if failure != "" {
			c.move(s, "ROLLBACK_FAILED", failure)
		} else {
			c.move(s, "ROLLBACK_COMPLETE", "")
		}
	})
}

// deletion holds DeleteStack's options.
type deletion struct {
	force  bool
	retain []string
}

func (c *Cloud) startDelete(s *stack, options deletion) {
	c.interrupt(s)
	if reason := c.formation.bounce(s); reason != "" {
		earlier := s.status
		c.move(s, "DELETE_IN_PROGRESS", userInitiated)
		c.run(&pass{stack: s, end: func(string) { c.move(s, earlier, reason) }})
		return
	}
	c.formation.assignScripts(s, Delete)
	c.delete(s, options, func(string) {})
}

func (c *Cloud) delete(s *stack, options deletion, end ending) {
	c.move(s, "DELETE_IN_PROGRESS", userInitiated)
	c.deleteResources(s, options, func(failure string) {
		if failure != "" {
			c.move(s, "DELETE_FAILED", failure)
		} else {
			c.move(s, "DELETE_COMPLETE", "")
		}
		end(failure)
	})
}

func (c *Cloud) deleteResources(s *stack, options deletion, end ending) {
	tasks := map[string]task{}
	for _, name := range slices.Sorted(maps.Keys(s.resources)) {
		switch r := s.resources[name]; {
		case r.gone():
		case r.retained() || slices.Contains(options.retain, name), options.force && r.status == "DELETE_FAILED" && r.child == nil:
			c.mark(s, name, "DELETE_SKIPPED", "")
		default:
			tasks[name] = c.removal(r, options.force)
		}
	}
	c.run(&pass{stack: s, pending: tasks, skipFailures: options.force, end: end})
}

func (r *resource) retained() bool { return r.Definition["DeletionPolicy"] == "Retain" }

func (c *Cloud) removal(r *resource, force bool) task {
	if r.child == nil {
		return task{verb: deleting}
	}
	return task{verb: deleting, nested: func(end ending) {
		c.delete(r.child, deletion{force: force}, func(failure string) {
			if failure != "" {
				failure = fmt.Sprintf("Embedded stack %s was not successfully deleted: %s", r.child.ID, failure)
			}
			end(failure)
		})
	}}
}
