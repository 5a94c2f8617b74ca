// Package randomconfig makes random configs that combine ParallelCluster's features, for tests and conformance runs.
// Every config fits the schema and compiles. Its ids are made up, so it is for deploying with the validators suppressed.
package randomconfig

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"clusterform/internal/document"
	"clusterform/internal/release"
)

// ConfigFor returns the config of a seed for a release, which is the same on every run.
func ConfigFor(r *release.Release, seed uint64) *document.Node { return newMixer(r, seed).cluster() }

// mixer holds the choices that many sections of one config must agree on.
type mixer struct {
	release *release.Release
	random  *rand.Rand
	// density scales the chance of every option, so that mixes range from nearly bare to nearly full.
	density           float64
	region, partition string
	hardware          hardware
	// oneSubnet keeps all nodes in one zone, as managed Lustre and placement groups need.
	oneSubnet bool
}

func newMixer(r *release.Release, seed uint64) *mixer {
	m := &mixer{release: r, random: rand.New(rand.NewPCG(seed, 0))}
	m.density = pick(m, 0.5, 1, 1, 1.6)
	m.region = pick(m, "us-east-1", "us-east-1", "us-east-1", "eu-west-1", "ap-southeast-2", "us-gov-west-1", "cn-north-1")
	m.hardware = pick(m, intel, intel, graviton)
	m.oneSubnet = m.random.IntN(3) > 0
	switch {
	case strings.HasPrefix(m.region, "cn-"):
		m.partition = "aws-cn"
	case strings.HasPrefix(m.region, "us-gov-"):
		m.partition = "aws-us-gov"
	default:
		m.partition = "aws"
	}
	return m
}

func (m *mixer) chance(p float64) bool { return m.random.Float64() < p*m.density }

// maybe returns the value or nil, which section leaves out.
func (m *mixer) maybe(p float64, value any) any { return when(m.chance(p), value) }

// since is maybe for a key that a release added. An earlier release draws no random number for it.
func (m *mixer) since(version string, p float64, value func() any) any {
	if !m.release.Has(release.Since(version)) {
		return nil
	}
	return m.maybe(p, value())
}

// until leaves out the value of a key that a release removed.
func (m *mixer) until(version string, value any) any {
	return when(m.release.Has(release.Until(version)), value)
}

func (m *mixer) flag(p float64) any { return m.maybe(p, m.random.IntN(3) > 0) }

func (m *mixer) between(low, high int) int { return low + m.random.IntN(high-low+1) }

func pick[T any](m *mixer, choices ...T) T { return choices[m.random.IntN(len(choices))] }

// some returns from one to most of the choices, in random order.
func some[T any](m *mixer, most int, choices ...T) []any {
	var chosen []any
	for _, i := range m.random.Perm(len(choices))[:m.between(1, most)] {
		chosen = append(chosen, choices[i])
	}
	return chosen
}

func when(condition bool, value any) any {
	if !condition {
		return nil
	}
	return value
}

// id makes up a resource id of 17 digits.
func (m *mixer) id(prefix string) string { return fmt.Sprintf("%s-0%016d", prefix, m.random.IntN(1e9)) }

func (m *mixer) arn(service, resource string) string {
	region := m.region
	if service == "iam" {
		region = ""
	}
	return fmt.Sprintf("arn:%s:%s:%s:123456789012:%s", m.partition, service, region, resource)
}

// section makes a map from keys and values in turn. It leaves out nil values and empty sections.
func section(keysAndValues ...any) *document.Node {
	return extend(document.NewMap(), keysAndValues...)
}

func extend(section *document.Node, keysAndValues ...any) *document.Node {
	for i := 0; i < len(keysAndValues); i += 2 {
		if value := node(keysAndValues[i+1]); value != nil && (value.Kind != document.Map || len(value.Fields) > 0) {
			section.Set(keysAndValues[i].(string), value)
		}
	}
	return section
}

func node(value any) *document.Node {
	switch value := value.(type) {
	case *document.Node:
		return value
	case string:
		return document.NewString(value)
	case int:
		return document.NewInt(value)
	case float64:
		return &document.Node{Kind: document.Number, Text: fmt.Sprint(value)}
	case bool:
		return document.NewBool(value)
	case []any:
		if len(value) == 0 {
			return nil
		}
		list := document.NewList()
		for _, item := range value {
			list.Items = append(list.Items, node(item))
		}
		return list
	default:
		return nil
	}
}

// several makes a list of count items.
func several(count int, item func(i int) any) []any {
	items := make([]any, count)
	for i := range items {
		items[i] = item(i)
	}
	return items
}
