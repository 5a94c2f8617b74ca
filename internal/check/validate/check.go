package validate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"clusterform/internal/check/lookup"
)

// check is one run of a validator that needs only the config.
type check struct {
	Input
	validator string
	findings  []Finding
}

func (c *check) add(level Level, path, format string, args ...any) {
	finding := Finding{Level: level, Validator: c.validator, Path: path, Message: fmt.Sprintf(format, args...)}
	// The compute resources that follow one setting of their queue all come to the same finding.
	if last := len(c.findings) - 1; last < 0 || c.findings[last] != finding {
		c.findings = append(c.findings, finding)
	}
}

func (c *check) fail(path, format string, args ...any)   { c.add(Error, path, format, args...) }
func (c *check) warn(path, format string, args ...any)   { c.add(Warning, path, format, args...) }
func (c *check) inform(path, format string, args ...any) { c.add(Info, path, format, args...) }

// probe is one run of a validator that also reads the account. It is run again while an answer is pending.
//
// One validator reports each kind of failed look-up, with found. The others pass over what they cannot see.
type probe struct {
	check
	aws      *lookup.View
	reported []error
}

// found reports whether a look-up has succeeded. A failure is an error at the first path that meets it.
func (p *probe) found(path string, err error) bool {
	if p.isNews(err) {
		p.fail(path, "%v", err)
	}
	return err == nil
}

// seen is found for a thing that only the nodes have to reach: a failure is a warning.
func (p *probe) seen(path string, err error) bool {
	if p.isNews(err) {
		p.warn(path, "make sure that the nodes can read this, since it could not be checked: %v", err)
	}
	return err == nil
}

// isNews reports whether err is a failure that this validator has not met before.
func (p *probe) isNews(err error) bool {
	if err == nil || errors.Is(err, lookup.ErrPending) || slices.Contains(p.reported, err) {
		return false
	}
	p.reported = append(p.reported, err)
	return true
}

// listed words a list for a message, as in "a, b and c". A long one is cut short.
func listed[T any](items []T) string {
	const most = 10
	words := make([]string, min(len(items), most))
	for i := range words {
		words[i] = fmt.Sprint(items[i])
	}
	if len(items) > most {
		words = append(words, fmt.Sprintf("%d more", len(items)-most))
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}
