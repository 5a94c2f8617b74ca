package lifecycle

import (
	"errors"
	"time"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/cluster/diagnosis"
)

// Where giving up is safe, an outage is put up with for this many steps, and for this long however short the poll is.
const (
	maxFaults = 30
	minOutage = 15 * time.Second
)

// outage is a run of steps that have ended in a fault. It is zero while all is well.
type outage struct {
	faults       int
	began, ended time.Time
	last         error
}

func (o *outage) add(fault error, now time.Time) {
	if o.faults == 0 {
		o.began = now
	}
	o.faults, o.ended, o.last = o.faults+1, now, fault
}

func (o *outage) lasting() bool { return o.faults >= maxFaults && o.ended.Sub(o.began) >= minOutage }

// bears reports whether to try again after an error. While the stack is changing, or after the verdict, giving up
// would report an outcome that nobody has seen, so only the deadline ends those.
func (o *Operation) bears(err error) bool {
	if _, final := errors.AsType[diagnosis.Problem](err); final && o.record.Verdict == nil {
		return false
	}
	if o.record.Verdict != nil || o.record.Submission.Confirmed || o.record.Submission.Uncertain {
		return true
	}
	return awserr.Transient(err) && (!o.outage.lasting() || o.submitted() || o.deletion != nil || o.unread())
}
