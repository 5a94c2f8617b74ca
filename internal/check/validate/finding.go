// Package validate finds mistakes in a config, under the names and levels of ParallelCluster's validators.
package validate

import (
	"cmp"
	"slices"
)

// Level is how severe a finding is. A higher level is more severe.
type Level int

// The levels. ValidationFailureLevel names all but Advice.
const (
	// Advice is shown, and never fails a request. It comes from a check that the cluster's release lacks, or is about
	// a part of the config that an update leaves as it is.
	Advice Level = iota + 1
	Info
	Warning
	Error
)

func (l Level) String() string {
	switch l {
	case Advice:
		return "ADVICE"
	case Info:
		return "INFO"
	case Warning:
		return "WARNING"
	default:
		return "ERROR"
	}
}

// Fails reports whether a finding of this level fails a request with that ValidationFailureLevel, which is Error if zero.
func (l Level) Fails(failureLevel Level) bool {
	return l != Advice && l >= cmp.Or(failureLevel, Error)
}

// ParseLevel reads INFO, WARNING or ERROR.
func ParseLevel(text string) (Level, bool) {
	for _, level := range []Level{Info, Warning, Error} {
		if level.String() == text {
			return level, true
		}
	}
	return 0, false
}

// Finding is one thing that a validator has to say.
type Finding struct {
	Level Level
	// Validator is the name that SuppressValidators takes after "type:".
	Validator string
	// Path counts list items from 0, as in Scheduling.SlurmQueues[0].Name. It is empty for the cluster as a whole.
	Path string
	// Message says what is wrong and what to do.
	Message string
}

func (f Finding) String() string {
	if f.Path == "" {
		return f.Validator + ": " + f.Message
	}
	return f.Validator + " at " + f.Path + ": " + f.Message
}

// Failing returns the findings that fail a request with that ValidationFailureLevel.
func Failing(findings []Finding, failureLevel Level) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return !f.Level.Fails(failureLevel) })
}
