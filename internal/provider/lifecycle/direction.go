package lifecycle

import (
	"time"

	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/provider/records"
)

// direction tells the two kinds of Update apart, which CloudFormation does not.
type direction string

const (
	forward direction = "forward"
	// overtaken is a forward update whose parent has turned back.
	overtaken direction = "overtaken"
	// backward is the parent's rollback of an update.
	backward direction = "rollback"
)

var errOvertaken = diagnosis.Problem{Cause: "This update was overtaken by the parent's rollback, or by a later request, and was not applied."}

// directionFacts is all that an Update's direction depends on.
type directionFacts struct {
	// These are the request's. from and to are the digests of its old and new properties.
	token, physicalID, from, to string
	signed                      time.Time
	// These are the parent's.
	rollingBack, rolledBack bool
	began, turned           time.Time

	resource records.Resource
	current  subject
}

// decideDirection also returns the update that a rollback undoes. The parent's status is not enough, since a forward
// update can reach the function after the parent has turned back, and even after its own rollback.
func decideDirection(f directionFacts) (direction, records.Update) {
	var (
		update, recorded = f.recordedUpdate()
		held             = f.heldProperties()
		nothing          = records.Update{From: f.to, To: f.from}
		unknown          = records.Update{From: f.to, To: f.from, Reach: records.Stack}
	)
	switch {
	case f.rolledBack && f.followsItsRollback():
		return overtaken, unknown
	case !f.rollingBack || recorded && sameRequest(update.Request, f.token):
		return forward, unknown
	case recorded && update.Undone && held == f.from && held != f.to:
		return overtaken, unknown
	case recorded && !update.Undone && update.From == f.from && update.To == f.to && f.from != f.to:
		return forward, unknown
	case recorded && (update.Undone || held != f.to || update.From == f.to || update.From == ""):
		return backward, update
	case held == f.to:
		return backward, nothing
	case !f.signed.IsZero() && f.signed.Before(f.turned.Truncate(time.Second)):
		return overtaken, unknown
	case held == "" && !f.clusterChanged():
		return backward, nothing
	case held == f.from:
		return forward, unknown
	default:
		return backward, unknown
	}
}

// followsItsRollback reports whether the last rollback was of this very update, and came before it.
func (f directionFacts) followsItsRollback() bool {
	update := f.resource.Update
	return update.Undone && update.Request == "" && update.From == f.from && update.To == f.to && !f.signed.After(update.Time)
}

// heldProperties returns the digest of those that the parent last settled on, or "" if it is not known.
func (f directionFacts) heldProperties() string {
	// The rollback of a replacement can be a Delete alone, which leaves the parent with the former id.
	if update := f.resource.Update; update.Reach == records.Replacement && !update.Undone && update.PhysicalID == f.physicalID {
		return update.From
	}
	return f.resource.Properties
}

// clusterChanged is the only evidence left if the records are lost.
func (f directionFacts) clusterChanged() bool {
	return f.current.stack != nil && f.current.stack.Updated.After(f.began)
}

// recordedUpdate returns the update that has set out to change something in the parent's current operation.
func (f directionFacts) recordedUpdate() (records.Update, bool) {
	recent := func(t time.Time) bool { return !t.IsZero() && !t.Before(f.began) }
	if recent(f.resource.Update.Time) {
		return f.resource.Update, true
	}
	// Earlier builds left their traces in the cluster's record.
	switch cluster, s := f.current.cluster, f.current.stack; {
	case recent(cluster.LastUpdate.Time):
		cluster.LastUpdate.Reach = records.Stack
		return cluster.LastUpdate, true
	case !cluster.Newest.Since.IsZero() && recent(cluster.Newest.Since.Add(time.Second)):
		return records.Update{Request: cluster.Newest.Request, Reach: records.Stack}, true
	case f.resource.Properties == "" && cluster.Replaces != "" && s != nil && recent(s.Created):
		return records.Update{Request: tags.RequestOf(s), PhysicalID: cluster.Replaces, Reach: records.Replacement}, true
	default:
		return records.Update{}, false
	}
}

// isOvertaken reports whether an Update must start nothing more, because of its rollback or of a later request.
func isOvertaken(resource records.Resource, token string, record *records.Request) bool {
	update := resource.Update
	switch {
	case resource.Newest.Request == token:
		return false
	case update.Undone && update.Request == "" && update.From == record.Former.Digest:
		return update.Time.After(record.Started) || resource.Newest.Since.After(record.Started)
	default:
		return update.Undone && sameRequest(update.Request, token) || resource.Newest.Since.After(record.Started)
	}
}

// merged keeps what an earlier pass or attempt of the same request may have done.
func merged(earlier, update records.Update) records.Update {
	if !sameRequest(earlier.Request, update.Request) {
		return update
	}
	if earlier.Reach >= update.Reach {
		earlier.Request, earlier.StoppedFleet = update.Request, earlier.StoppedFleet || update.StoppedFleet
		return earlier
	}
	return update
}
