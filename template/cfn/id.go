package cfn

import (
	"crypto/md5" //nolint:gosec // Names a resource, as the CDK does.
	"fmt"
	"strings"
)

const maxReadableID = 240

// LogicalID is the id that the CDK, which the official release uses, gives to the resource at a construct path.
// The path starts below the stack that holds the resource. A path of one name gets no hash.
func LogicalID(path ...string) string {
	if len(path) == 1 {
		return alphanumeric(path[0])
	}
	var readable, previous string
	for _, name := range path {
		if previous != "" && strings.HasSuffix(previous, name) {
			continue
		}
		previous = name
		if name != "Resource" {
			readable += alphanumeric(name)
		}
	}
	hash := md5.Sum([]byte(strings.Join(path, "/"))) //nolint:gosec // See the import.
	return fmt.Sprintf("%s%X", readable[:min(len(readable), maxReadableID)], hash[:4])
}

func alphanumeric(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, name)
}
