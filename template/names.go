package template

import (
	"crypto/sha1" //nolint:gosec // Names resources.
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

const headNodeName = "HeadNode"

// idSuffix stands for a user's name, such as a queue's, in logical ids.
func idSuffix(name string) string {
	if name == headNodeName {
		return name
	}
	hash := sha1.Sum([]byte(name)) //nolint:gosec // See the import.
	digits := hex.EncodeToString(hash[:8])
	return strings.ToUpper(digits[:1]) + digits[1:]
}

// digest returns the first hexadecimal digits of a text's SHA-256 hash.
func digest(text string, digits int) string {
	hash := sha256.Sum256([]byte(text))
	return hex.EncodeToString(hash[:])[:digits]
}

// nameIn returns the name at the end of an IAM ARN.
func nameIn(arn string) string { return arn[strings.LastIndex(arn, "/")+1:] }

// distinct drops repeats and empty strings, and keeps the order.
func distinct(names []string) (kept []string) {
	seen := map[string]bool{"": true}
	for _, name := range names {
		if !seen[name] {
			seen[name], kept = true, append(kept, name)
		}
	}
	return kept
}
