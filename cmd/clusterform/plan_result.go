package main

import (
	"clusterform/internal/check/update"
	"clusterform/internal/check/validate"
	"clusterform/internal/cluster/fleet"
)

// verdict is what the function would do with a change, or with a whole update, under the default properties.
type verdict string

const (
	unchanged       verdict = "unchanged"
	safe            verdict = "safe"
	stopsFleet      verdict = "needs-stopped-fleet"
	stopsLoginNodes verdict = "needs-stopped-login-nodes"
	refused         verdict = "refused"
)

func verdictOn(needs update.Need) verdict {
	switch {
	case needs.Has(update.Unsupported | update.NewHeadNode | update.StorageDeletion):
		return refused
	case needs.Has(update.StoppedFleet):
		return stopsFleet
	case needs.Has(update.StoppedLoginNodes):
		return stopsLoginNodes
	default:
		return safe
	}
}

func (v verdict) styled() styled {
	switch v {
	case stopsFleet:
		return yellow.of("needs a stopped fleet")
	case stopsLoginNodes:
		return yellow.of("needs stopped login nodes")
	case refused:
		return red.of(string(v))
	default:
		return green.of(string(v))
	}
}

// obstacles names each need for --output json, and says what lifts it.
var obstacles = []struct {
	need         update.Need
	name, advice string
}{
	{update.StoppedFleet, "stopped-fleet", "Stop the compute fleet first, or set StopFleetForUpdate. Either ends running jobs."},
	{update.StoppedLoginNodes, "stopped-login-nodes", "Deploy Count: 0 for the login node pools first."},
	{update.StorageDeletion, "storage-deletion", "Storage would be erased. AllowStorageDeletion permits that."},
	{update.Unsupported, "unsupported", "ParallelCluster cannot apply a refused change to a running cluster."},
	{update.NewHeadNode, "new-head-node", "No property lets an update replace the head node."},
}

type change struct {
	place
	Path    string   `json:"path"`
	Old     string   `json:"old"`
	New     string   `json:"new"`
	Verdict verdict  `json:"verdict"`
	Needs   []string `json:"needs"`
	Remedy  string   `json:"remedy"`
}

// plan is the result of the plan command.
type plan struct {
	Verdict  verdict  `json:"verdict"`
	Changes  []change `json:"changes"`
	Findings findings `json:"findings"`
	// The statuses are those of a deployed cluster. The fleet's is read only where a change depends on it.
	StackStatus string       `json:"stackStatus,omitempty"`
	FleetStatus fleet.Status `json:"fleetStatus,omitempty"`
	// needs are those that are not met.
	needs update.Need
	// heldUp says that the deployed stack cannot take an update as it is.
	heldUp bool
}

func newPlan(requested *file, changes []update.Change, found findings) *plan {
	result := &plan{Changes: []change{}, Findings: append(findings{}, found...)}
	for _, c := range changes {
		needs := []string{}
		for _, obstacle := range obstacles {
			if c.Needs.Has(obstacle.need) {
				needs = append(needs, obstacle.name)
			}
		}
		result.Changes = append(result.Changes, change{requested.placeOf(c.Path), c.Path, c.Old, c.New, verdictOn(c.Needs), needs, c.Remedy})
		result.needs |= c.Needs
	}
	return result
}

func (r *plan) conclude(failureLevel validate.Level) {
	switch {
	case r.Findings.reach(failureLevel):
		r.Verdict = refused
	case len(r.Changes) == 0:
		r.Verdict = unchanged
	default:
		r.Verdict = verdictOn(r.needs)
	}
}

func (r *plan) exitCode() exitCode {
	switch r.Verdict {
	case refused:
		return exitNo
	case stopsFleet, stopsLoginNodes:
		return exitNeedsStop
	default:
		return exitOK
	}
}

func (r *plan) print(p *printer) {
	if r.Verdict == unchanged {
		p.line("No changes.")
		return
	}
	for _, c := range r.Changes {
		p.line("%s: %s -> %s (%s)", bold.of(c.Path), c.Old, c.New, c.Verdict.styled())
		p.indented(4, c.Remedy)
	}
	r.Findings.print(p)
	p.line("\n%s. Verdict: %s.", count(len(r.Changes), "change"), r.Verdict.styled())
	if r.FleetStatus != "" {
		p.line("The compute fleet is %s.", string(r.FleetStatus))
	}
	if r.heldUp {
		p.line("The cluster's stack is %s, which may hold the update up. See clusterform doctor.", r.StackStatus)
	}
	for _, obstacle := range obstacles {
		if r.needs.Has(obstacle.need) {
			p.line("%s", obstacle.advice)
		}
	}
}
