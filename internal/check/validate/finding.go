// Package validate finds mistakes in a config, under the names and levels of ParallelCluster's validators.
package validate

// Level is how severe a finding is. A higher level is more severe.
type Level int

// The levels, as ValidationFailureLevel names them.
const (
	Info Level = iota + 1
	Warning
	Error
)

func (l Level) String() string {
	switch l {
	case Info:
		return "INFO"
	case Warning:
		return "WARNING"
	default:
		return "ERROR"
	}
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
