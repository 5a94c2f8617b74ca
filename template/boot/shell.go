package boot

import (
	"embed"
	"fmt"
	"strings"

	"clusterform/template/cfn"
)

//go:embed scripts
var scripts embed.FS

// unfollowed tells shellcheck that the next line loads a file that only the AMI has.
const unfollowed = "# shellcheck source=/dev/null\n"

// source joins files from scripts/, without their comments, blank lines and indentation: user data is short of space.
func source(names ...string) string {
	var code strings.Builder
	for _, name := range names {
		text, err := scripts.ReadFile("scripts/" + name + ".sh")
		if err != nil {
			panic(err)
		}
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimLeft(line, " "); line[0] != '#' && line[0] != '\n' || line == unfollowed {
				code.WriteString(line)
			}
		}
	}
	return code.String()
}

func bash(parts ...any) any { return cfn.Concat("#!/bin/bash\n", cfn.Concat(parts...)) }

// set is the only way in which a value reaches a script. The prefix keeps clear of what the AMI's own files set.
func set(name string, value any) any { return cfn.Concat("BOOT_"+name+"=", quote(value), "\n") }

// quote makes one shell word, on one line of ASCII, so that no text can end the YAML block or the MIME part around it.
// A word with escapes needs bash. An intrinsic function must stand for a name, an id or a URL.
func quote(value any) any {
	text, literal := value.(string)
	if !literal || !strings.ContainsFunc(text, needsEscape) {
		return cfn.Concat("'", value, "'")
	}
	word := []byte("$'")
	for _, c := range []byte(text) {
		if needsEscape(rune(c)) {
			word = fmt.Appendf(word, `\x%02x`, c)
		} else {
			word = append(word, c)
		}
	}
	return string(word) + "'"
}

// needsEscape includes the brace because CloudFormation would fill in {{resolve:…}}.
func needsEscape(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`'\{`, r) }

// pieces splits text that cfn.Concat made into its literals and its intrinsic functions.
func pieces(text any) []any {
	function, _ := text.(cfn.Map)
	if arguments, ok := function["Fn::Join"].([]any); ok && arguments[0] == "" {
		return arguments[1].([]any)
	}
	return []any{text}
}
