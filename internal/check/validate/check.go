package validate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"clusterform/internal/check/lookup"
	"clusterform/internal/release"
)

// check is one run of a validator that needs only the config.
type check struct {
	Input
	validator string
	results   []result
}

// These bound the memory and the report of a validator that finds a fault in each value of a large config.
// More are kept than shown, so that an update's new ones can be told from the deployed config's.
const (
	maxResults = 2000
	maxShown   = 200
)

// result is a finding at one path.
type result struct {
	Finding
	// subject, unless nil, is a thing or a failed look-up that many paths may share. It is comparable.
	subject any
}

func (c *check) add(level Level, path, format string, args ...any) {
	c.addAbout(nil, level, path, format, args...)
}

func (c *check) addAbout(subject any, level Level, path, format string, args ...any) {
	// An error still gets in after that many milder ones.
	if len(c.results) >= maxResults && (level != Error || c.results[len(c.results)-1].Level == Error) {
		return
	}
	r := result{Finding{Level: level, Validator: c.validator, Path: path, Message: fmt.Sprintf(format, args...)}, subject}
	// The compute resources that follow one setting of their queue all come to the same finding.
	if last := len(c.results) - 1; last < 0 || c.results[last] != r {
		c.results = append(c.results, r)
	}
}

func (c *check) fail(path, format string, args ...any)   { c.add(Error, path, format, args...) }
func (c *check) warn(path, format string, args ...any)   { c.add(Warning, path, format, args...) }
func (c *check) inform(path, format string, args ...any) { c.add(Info, path, format, args...) }
func (c *check) advise(path, format string, args ...any) { c.add(Advice, path, format, args...) }

// since reports whether the config's release has what a version added.
func (c *check) since(version string) bool { return c.Config.Release.Has(release.Since(version)) }

// errorSince is the level of a check that a version added, and that is only advice in earlier releases.
func (c *check) errorSince(version string) Level {
	if c.since(version) {
		return Error
	}
	return Advice
}

// eachSubjectOnce has the findings so far shown only at the first path with their message, which names their subject.
func (c *check) eachSubjectOnce() {
	for i := range c.results {
		c.results[i].subject = cmp.Or(c.results[i].subject, any(c.results[i].Message))
	}
}

// probe is one run of a validator that also reads the account. It is run again while an answer is pending.
//
// One validator reports each kind of failed look-up, with found. The others pass over what they cannot see.
type probe struct {
	check
	aws *lookup.View
}

// found reports whether a look-up has succeeded. A failure is an error at the first path that meets it.
func (p *probe) found(path string, err error) bool {
	if failed(err) {
		p.addAbout(err, Error, path, "%v", err)
	}
	return err == nil
}

// warnUnlessFound is found for a thing that only the nodes have to reach.
func (p *probe) warnUnlessFound(path string, err error) bool {
	if failed(err) {
		p.addAbout(err, Warning, path, "make sure that the nodes can read this, since it could not be checked: %v", err)
	}
	return err == nil
}

func failed(err error) bool { return err != nil && !errors.Is(err, lookup.ErrPending) }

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
