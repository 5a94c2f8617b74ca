package boot

import (
	"embed"
	"strings"
	"sync"

	"clusterform/internal/release"
)

//go:embed scripts
var scripts embed.FS

// unfollowed tells shellcheck that the next line loads a file that only the AMI has.
const unfollowed = "# shellcheck source=/dev/null\n"

// source returns files from scripts/, as the cluster's release runs them.
func (c Cluster) source(names ...string) text {
	var code text
	for _, name := range names {
		code = append(code, prepared[c.Config.Release]()[name+".sh"])
	}
	return code
}

// prepared holds each release's scripts by file name, from their first use.
var prepared = func() map[*release.Release]func() map[string]string {
	all := map[*release.Release]func() map[string]string{}
	for _, r := range release.All() {
		all[r] = sync.OnceValue(func() map[string]string {
			byName := map[string]string{}
			files, _ := scripts.ReadDir("scripts") // Embedded files can always be read.
			for _, file := range files {
				content, _ := scripts.ReadFile("scripts/" + file.Name())
				byName[file.Name()] = preprocess(string(content), r)
			}
			return byName
		})
	}
	return all
}()

// preprocess obeys #if, #else and #endif, which do not nest, and fills in @BOOT_DIRECTORY@. It leaves out comments, blank
// lines and indentation, since user data is short of space.
func preprocess(script string, r *release.Release) string {
	conditions := map[string]bool{
		"download-backoff": r.Has(release.Since("3.15.0")),
		"own-directory":    r.BootDirectory != "/tmp",
		"login-cfn-init":   r.LoginBoot == release.LoginCfnInit,
		"login-user-data":  r.LoginBoot == release.LoginUserData,
	}
	var code strings.Builder
	keep := true
	for line := range strings.Lines(script) {
		line = strings.TrimLeft(line, " ")
		switch word, condition, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case word == "#if":
			keep = conditions[condition]
		case word == "#else":
			keep = !keep
		case word == "#endif":
			keep = true
		case keep && (word != "" && word[0] != '#' || line == unfollowed):
			code.WriteString(line)
		}
	}
	return strings.ReplaceAll(code.String(), "@BOOT_DIRECTORY@", r.BootDirectory)
}
