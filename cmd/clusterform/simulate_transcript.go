package main

import (
	"maps"
	"slices"
	"strings"

	"clusterform/internal/localcloud/simulation"
)

// transcript tells a simulation event by event, and points out what each one changed.
type transcript struct {
	*printer
	// attributes are those that were shown last.
	attributes map[string]string
}

func (t *transcript) print(title string, outcome simulation.Outcome) {
	reply, status := outcome.Reply, green.of(outcome.Reply.Status)
	if reply.Status != "SUCCESS" {
		status.style = red
	}
	t.line("%s: %s -> %s after %s of simulated time", bold.of(title), outcome.RequestType, status, outcome.Took.String())
	if reply.Reason != "" {
		t.line("  Reason:")
		t.indented(4, reply.Reason)
	}
	t.line("  PhysicalResourceId: %s", reply.PhysicalResourceID)
	if outcome.StackStatus != "" {
		t.line("  The cluster's stack is %s.", outcome.StackStatus)
	}
	t.printAttributes(reply.Data)
	for _, c := range outcome.Copies {
		t.printCopy(c)
	}
	t.line("")
}

func (t *transcript) printAttributes(attributes map[string]string) {
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(attributes)), func(key string) bool { return attributes[key] == t.attributes[key] })
	switch {
	case len(changed) == 0:
		return
	case t.attributes == nil:
		t.line("  Attributes:")
	default:
		t.line("  Attributes that changed:")
	}
	for _, key := range changed {
		t.line("    %-26s %s", key, attributes[key])
	}
	t.attributes = attributes
}

func (t *transcript) printCopy(c simulation.Copy) {
	switch c.After {
	case "":
		t.line("  %s does not exist.", bold.of(c.URL))
	case c.Before:
		t.line("  %s is unchanged.", bold.of(c.URL))
	default:
		t.line("  %s holds:", bold.of(c.URL))
		before := map[string]int{}
		for line := range strings.SplitSeq(c.Before, "\n") {
			before[line]++
		}
		for line := range strings.SplitSeq(strings.TrimSuffix(c.After, "\n"), "\n") {
			if before[line]--; c.Before != "" && before[line] < 0 {
				t.line("  %s", green.of("+ "+line))
			} else {
				t.line("    %s", line)
			}
		}
	}
}
