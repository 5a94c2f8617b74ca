package release

import (
	"slices"
	"strconv"
	"strings"
)

// Span is the releases that have something, such as a key, a validator or an alarm. The zero Span is all of them.
type Span struct {
	// Since is the release that added it, or "".
	Since string
	// Until is the release that removed it, which is the first one without it, or "".
	Until string
}

// Since returns the span of something that this version added.
func Since(version string) Span { return Span{Since: version} }

// Until returns the span of something that this version removed.
func Until(version string) Span { return Span{Until: version} }

// Has reports whether the release is in a span.
func (r *Release) Has(s Span) bool {
	return compare(r.Version, s.Since) >= 0 && (s.Until == "" || compare(r.Version, s.Until) < 0)
}

// compare orders versions by their numbers. A suffix is ignored, as in 3.17.0b1, and what is no number counts as 0.
func compare(a, b string) int {
	x, y := numbers(a), numbers(b)
	return slices.Compare(x[:], y[:])
}

func numbers(version string) (parts [3]int) {
	for i := range parts {
		var part string
		part, version, _ = strings.Cut(version, ".")
		suffix := strings.TrimLeft(part, "0123456789")
		parts[i], _ = strconv.Atoi(strings.TrimSuffix(part, suffix))
	}
	return parts
}
