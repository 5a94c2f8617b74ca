package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"clusterform/internal/aws/stack"
	"clusterform/internal/check/update"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/fleet"
)

// allowance is what an update may do to get its changes through.
type allowance struct {
	force, stopFleet, eraseStorage bool
	// mayForce says that the builder takes ForceUpdate.
	mayForce bool
	// erasable names storage that may go even without eraseStorage.
	erasable []string
	// fleet is known if a change depends on it.
	fleet fleet.Status
	// undoing is the parent whose rollback this update is, or nil.
	undoing *stack.Stack
}

// review returns the changes that cannot go ahead, each with the needs that are unmet, and whether to stop the fleet.
func review(changes []update.Change, allowed allowance) (blocked []update.Change, stopFleet bool) {
	for _, change := range changes {
		var met update.Need
		if allowed.fleet == fleet.Stopped || allowed.stopFleet {
			met |= update.StoppedFleet
		}
		if allowed.force {
			met |= update.StoppedFleet | update.StoppedLoginNodes | update.Unsupported
		}
		if allowed.eraseStorage || slices.Contains(allowed.erasable, change.Storage) {
			met |= update.StorageDeletion
		}
		stopFleet = stopFleet || change.Needs.Has(update.StoppedFleet) && allowed.stopFleet && allowed.fleet != fleet.Stopped
		if change.Needs &^= met; change.Needs != 0 {
			blocked = append(blocked, change)
		}
	}
	return blocked, stopFleet && len(blocked) == 0
}

// refusal lists the blocked changes, the gravest first, and the way out of each kind.
func refusal(s *stack.Stack, blocked []update.Change, allowed allowance) diagnosis.Problem {
	slices.SortStableFunc(blocked, func(a, b update.Change) int { return int(b.Needs) - int(a.Needs) })
	var (
		unmet          update.Need
		lines, storage []string
	)
	for i, change := range blocked {
		unmet |= change.Needs
		// A run of changes with one remedy says it once, which leaves room in the reply for their paths.
		end := ";"
		if i+1 == len(blocked) || blocked[i+1].Remedy != change.Remedy {
			end = strings.TrimSuffix(": "+strings.TrimSuffix(change.Remedy, "."), ": ") + "."
		}
		lines = append(lines, fmt.Sprintf("%s from %s to %s%s", change.Path, change.Old, change.New, end))
		if change.Needs.Has(update.StorageDeletion) {
			storage = append(storage, change.Storage)
		}
	}
	return diagnosis.Problem{
		Cause:  fmt.Sprintf("Cluster %s cannot take this update, and was not changed. %s", s.Name, strings.Join(lines, " ")),
		Advice: waysOut(s, unmet, slices.Compact(storage), allowed),
	}
}

func waysOut(s *stack.Stack, unmet update.Need, storage []string, allowed allowance) string {
	var ways []string
	if unmet.Has(update.StorageDeletion) {
		ways = append(ways, fmt.Sprintf("Without DeletionPolicy: Retain, storage %s is erased, which needs AllowStorageDeletion set to true.", strings.Join(storage, ", ")))
	}
	switch {
	case unmet.Has(update.NewHeadNode):
		ways = append(ways, "No update may replace the head node, not even with ForceUpdate.")
	case unmet.Has(update.Unsupported) && allowed.mayForce:
		ways = append(ways, "ForceUpdate overrides these rules, and may leave the cluster broken.")
	}
	if allowed.undoing != nil {
		return diagnosis.Sentences(append(ways, rollbackWayOut(s, unmet, allowed.undoing))...)
	}
	if unmet.Has(update.StoppedFleet) {
		ways = append(ways, fmt.Sprintf("The compute fleet is %s. Set StopFleetForUpdate to true to have it stopped and started again, "+
			"which ends running jobs, or stop it yourself with `%s`.", allowed.fleet, diagnosis.FleetCommand(s, string(fleet.StopRequested))))
	}
	return diagnosis.Sentences(ways...)
}

func rollbackWayOut(s *stack.Stack, unmet update.Need, parent *stack.Stack) string {
	resume := diagnosis.Command(parent, "continue-update-rollback")
	if unmet != update.StoppedFleet {
		return fmt.Sprintf("This is the rollback of stack %s. Meet those needs and run `%s`, or add --resources-to-skip with this "+
			"resource's logical id to keep the cluster as it is.", parent.Name, resume)
	}
	return fmt.Sprintf("This is the rollback of stack %s. It needs a stopped compute fleet, and Clusterform does not end jobs for that. "+
		"When they can be ended, run `%s`, wait until the fleet is STOPPED, and run `%s`. Afterwards run `%s`.", parent.Name,
		diagnosis.FleetCommand(s, string(fleet.StopRequested)), resume, diagnosis.FleetCommand(s, string(fleet.StartRequested)))
}
