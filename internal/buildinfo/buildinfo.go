// Package buildinfo names this build of Clusterform.
package buildinfo

import "runtime/debug"

// version is set by the linker in a release.
var version string

// Version returns the release's version, or else the commit that Go recorded, or else "dev".
func Version() string {
	if version != "" {
		return version
	}
	info, _ := debug.ReadBuildInfo()
	return fromVCS(info)
}

func fromVCS(info *debug.BuildInfo) string {
	if info == nil || info.Main.Version == "" || info.Main.Version == "(devel)" {
		return "dev"
	}
	return info.Main.Version
}
