package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"clusterform/internal/document"
	"clusterform/internal/localcloud"
	"clusterform/internal/release"
	"clusterform/internal/testkit/randomconfig"
)

const casesDirectory = "conformance/cases"

// A testCase is a config, and perhaps an update of it.
type testCase struct {
	name     string
	configs  []config
	validate bool
	releases release.Span
}

// releaseMark is a comment such as "# since: 3.15.0".
var releaseMark = regexp.MustCompile(`(?m)^# (since|until): (\S+)$`)

// suiting returns the cases that are for a release, which need not be built in.
func suiting(cases []testCase, version string) []testCase {
	return slices.DeleteFunc(slices.Clone(cases), func(c testCase) bool { return !(&release.Release{Version: version}).Has(c.releases) })
}

// config is given to the official release as it was written, and to the function as JSON.
type config struct {
	text []byte
	*document.Node
}

func (c config) region() string { return cmp.Or(c.Get("Region").Scalar(), localcloud.Region) }

func selectCases(o options) ([]testCase, error) {
	cases, err := storedCases(casesDirectory, "create", "update", "invalid")
	if err != nil {
		return nil, err
	}
	nearest := release.Nearest(o.release)
	for seed := o.seed; seed < o.seed+o.mixes; seed++ {
		deployed, requested := randomconfig.UpdateFor(nearest, seed)
		for name, nodes := range map[string][]*document.Node{"create": {randomconfig.ConfigFor(nearest, seed)}, "update": {deployed, requested}} {
			c := testCase{name: fmt.Sprintf("mix/%s-%d", name, seed)}
			for _, node := range nodes {
				text, err := node.YAML()
				if err != nil {
					return nil, err
				}
				c.configs = append(c.configs, config{text, node})
			}
			cases = append(cases, c)
		}
	}
	for i := range cases {
		cases[i].validate = cases[i].validate || o.validate
	}
	slices.SortFunc(cases, func(a, b testCase) int { return cmp.Compare(a.name, b.name) })
	cases, err = matching(cases, o.patterns)
	return sample(cases, max(o.sample, 1), slices.Index(release.All(), nearest)), err
}

// sample returns every nth case. Each offset below n gives other cases.
func sample(cases []testCase, n, offset int) (chosen []testCase) {
	for i := offset % n; i < len(cases); i += n {
		chosen = append(chosen, cases[i])
	}
	return chosen
}

func storedCases(directory string, kinds ...string) ([]testCase, error) {
	var cases []testCase
	for _, kind := range kinds {
		files, err := filepath.Glob(filepath.Join(directory, kind, "*.yaml"))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			configs, err := readConfigs(file)
			if err != nil {
				return nil, err
			}
			name := kind + "/" + strings.TrimSuffix(filepath.Base(file), ".yaml")
			marks := map[string]string{}
			for _, mark := range releaseMark.FindAllStringSubmatch(string(configs[0].text), -1) {
				marks[mark[1]] = mark[2]
			}
			cases = append(cases, testCase{
				name: name, configs: configs, validate: kind == "invalid", releases: release.Span{Since: marks["since"], Until: marks["until"]},
			})
		}
	}
	return cases, nil
}

var documentSeparator = regexp.MustCompile(`(?m)^---\n`)

func readConfigs(file string) ([]config, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var configs []config
	for _, part := range documentSeparator.Split(string(bytes.TrimPrefix(text, []byte("---\n"))), -1) {
		node, err := document.Parse([]byte(part))
		if err != nil {
			return nil, fmt.Errorf("%s, document %d: %w", file, len(configs)+1, err)
		}
		configs = append(configs, config{[]byte(part), node})
	}
	return configs, nil
}

// matching keeps the cases whose kind, name or kind/name matches a pattern, and all if there is none. A pattern that
// selects nothing is an error, lest a typo pass for a success.
func matching(cases []testCase, patterns []string) ([]testCase, error) {
	matches := func(pattern string, c testCase) bool {
		return slices.ContainsFunc([]string{c.name, path.Dir(c.name), path.Base(c.name)}, func(part string) bool {
			matched, _ := path.Match(pattern, part)
			return matched
		})
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(cases, func(c testCase) bool { return matches(pattern, c) }) {
			return nil, fmt.Errorf("no case matches %q: after any flags, give a kind (update) or a name ('login-*')", pattern)
		}
	}
	return slices.DeleteFunc(cases, func(c testCase) bool {
		return len(patterns) > 0 && !slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, c) })
	}), nil
}
