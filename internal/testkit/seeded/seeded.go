// Package seeded makes a package's property tests repeatable.
package seeded

import (
	"flag"
	"strconv"
	"testing"
)

// Main is a TestMain that gives rapid a fixed seed and a number of checks. Flags on the command line still win.
func Main(m *testing.M, checks int) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
