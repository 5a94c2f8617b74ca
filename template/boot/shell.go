package boot

import (
	"fmt"
	"strings"
)

func bash(parts ...any) text { return text{"#!/bin/bash\n", text(parts)} }

// set is the only way in which a value reaches a script. The prefix keeps clear of what the AMI's own files set.
func set(name string, value any) text { return text{"BOOT_", name, "=", quote(value), "\n"} }

// quote makes one shell word, on one line of ASCII, so that no text can end the YAML block or the MIME part around it.
// A word with escapes needs bash. An intrinsic function must stand for a name, an id or a URL.
func quote(value any) text {
	plain, literal := value.(string)
	if !literal || !strings.ContainsFunc(plain, needsEscape) {
		return text{"'", value, "'"}
	}
	word := []byte("$'")
	for _, c := range []byte(plain) {
		if needsEscape(rune(c)) {
			word = fmt.Appendf(word, `\x%02x`, c)
		} else {
			word = append(word, c)
		}
	}
	return text{string(word), "'"}
}

// needsEscape includes the brace because CloudFormation would fill in {{resolve:…}}.
func needsEscape(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`'\{`, r) }
