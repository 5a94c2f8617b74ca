// Package fleet reads and sets the state of a cluster's compute fleet.
package fleet

// Status is the state of a compute fleet. AWS Batch's ENABLED and DISABLED are Running and Stopped.
type Status string

// The states that the head node publishes and reads.
const (
	Unknown        Status = "UNKNOWN"
	StartRequested Status = "START_REQUESTED"
	Starting       Status = "STARTING"
	Running        Status = "RUNNING"
	Protected      Status = "PROTECTED"
	StopRequested  Status = "STOP_REQUESTED"
	Stopping       Status = "STOPPING"
	Stopped        Status = "STOPPED"
)

// StoppingOrStopped reports whether the fleet is stopped or on its way there.
func (s Status) StoppingOrStopped() bool { return s == StopRequested || s == Stopping || s == Stopped }

// InOrMovingTo reports whether the fleet is in the wanted state, Running or Stopped, or on its way there.
func (s Status) InOrMovingTo(want Status) bool {
	if want == Stopped {
		return s.StoppingOrStopped()
	}
	return s == StartRequested || s == Starting || s == Running
}

// Request returns the status that asks the head node for the wanted state, Running or Stopped.
func Request(want Status) Status {
	if want == Stopped {
		return StopRequested
	}
	return StartRequested
}
