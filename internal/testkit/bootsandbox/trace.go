package bootsandbox

import (
	"slices"
	"strconv"
	"strings"
)

// Trace is what a node did.
type Trace struct {
	Calls    []Call
	ExitCode int
	// Files is the disk afterwards, by path.
	Files  map[string]string
	Output string
}

// Call is one run of a stand-in.
type Call struct {
	// Args starts with the program's name.
	Args []string
	Dir  string
	// Env leaves out what shells set for themselves.
	Env map[string]string
}

func (c Call) String() string { return strings.Join(c.Args, " ") }

// parseCalls reads the stand-ins' log, whose fields end in NUL: the directory, a count, that many arguments, the
// environment, and an empty field.
func parseCalls(log string) []Call {
	var calls []Call
	for fields := strings.Split(log, "\x00"); len(fields) > 1; {
		count, _ := strconv.Atoi(fields[1])
		call := Call{Dir: fields[0], Args: fields[2 : 2+count], Env: map[string]string{}}
		fields = fields[2+count:]
		end := slices.Index(fields, "")
		for _, variable := range fields[:end] {
			if name, value, _ := strings.Cut(variable, "="); !slices.Contains([]string{"_", "OLDPWD", "PWD", "SHLVL"}, name) {
				call.Env[name] = value
			}
		}
		calls, fields = append(calls, call), fields[end+1:]
	}
	return calls
}
