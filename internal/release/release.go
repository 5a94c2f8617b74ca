// Package release says what differs between the ParallelCluster releases that are built in. It is the only package
// that compares versions: the others read a field of a Release, or ask whether it is in a Span.
package release

import (
	"fmt"
	"slices"
	"strings"
)

// Release is one ParallelCluster release. There is one value for each, so pointers can be compared.
// Callers must not change it.
type Release struct {
	Version string
	// Chef is the version of the Cinc client in the release's AMIs.
	Chef string
	// Systems holds the values of Image.Os.
	Systems []string
	// Regions is where the release was published.
	Regions []string
	// BootDirectory holds dna.json and the other files that a node boots from.
	BootDirectory string
	LoginBoot     LoginBoot
	EFA           EFALayout
}

// LoginBoot is how a login node gets its dna.json.
type LoginBoot uint8

// The ways in which login nodes boot.
const (
	// LoginCfnInit reads it from the launch template's Metadata, which cfn-hup then polls.
	LoginCfnInit LoginBoot = iota
	// LoginUserData has it in the user data, as a compute node does.
	LoginUserData
)

// EFALayout is how a compute node's network interfaces carry EFA.
type EFALayout uint8

// The layouts of EFA.
const (
	// EFACombined gives each network card one interface of type efa, for both IP and EFA traffic.
	EFACombined EFALayout = iota
	// EFAOnly gives the node one plain interface, and each network card one of type efa-only.
	EFAOnly
)

func (r *Release) String() string { return r.Version }

// All returns the built-in releases, oldest first.
func All() []*Release { return slices.Clone(table) }

// Default returns the release of a new cluster that names none. It never changes, since templates rely on it.
func Default() *Release { return Nearest(defaultVersion) }

// Newest returns the latest built-in release.
func Newest() *Release { return table[len(table)-1] }

// Versions returns the versions of All.
func Versions() []string {
	versions := make([]string, len(table))
	for i, r := range table {
		versions[i] = r.Version
	}
	return versions
}

// Find returns the built-in release with this version. The error lists those that there are.
func Find(version string) (*Release, error) {
	if r := Nearest(version); r.Version == version {
		return r, nil
	}
	return nil, fmt.Errorf("ParallelCluster %.40q is not built in; the built-in releases are %s", version, strings.Join(Versions(), ", "))
}

// Nearest returns the latest built-in release that is no later than a version, or the oldest if all are later.
func Nearest(version string) *Release {
	for _, r := range slices.Backward(table) {
		if compare(r.Version, version) <= 0 {
			return r
		}
	}
	return table[0]
}

// Before reports whether r is an earlier release than other.
func (r *Release) Before(other *Release) bool { return compare(r.Version, other.Version) < 0 }
