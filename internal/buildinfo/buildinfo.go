// Package buildinfo names this build of Clusterform.
package buildinfo

import "runtime/debug"

// version is set by the linker, when make builds the program.
var version string

// Version returns the name that make gave the build, or else the commit that Go recorded, or else "dev".
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
