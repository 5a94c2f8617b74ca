package update

import (
	"clusterform/internal/config"
	"clusterform/internal/document"
)

// pair is the deployed and the requested form of one item of a list. Either may be nil.
type pair struct {
	name     string
	old, new *document.Node
}

// A pairing matches the items of two lists by their identifying key: the requested ones first, then those that go.
type pairing func(by string, deployed, requested []*document.Node) []pair

// inTurn matches items that share a name in their order. S3Access, for one, may name a bucket several times.
func inTurn(by string, deployed, requested []*document.Node) []pair {
	return pairUp(by, deployed, requested, 1)
}

// withFirst matches every item with the first deployed one of its name, as a change set does.
func withFirst(by string, deployed, requested []*document.Node) []pair {
	return pairUp(by, deployed, requested, 0)
}

// pairUp moves on by step namesakes after each match.
func pairUp(by string, deployed, requested []*document.Node, step int) []pair {
	namesakes := make(map[string][]int, len(deployed))
	for i, item := range deployed {
		name := item.Get(by).Scalar()
		namesakes[name] = append(namesakes[name], i)
	}
	pairs := make([]pair, 0, len(requested))
	matched := make([]bool, len(deployed))
	for _, item := range requested {
		p := pair{name: item.Get(by).Scalar(), new: item}
		if candidates := namesakes[p.name]; len(candidates) > 0 {
			p.old, matched[candidates[0]] = deployed[candidates[0]], true
			namesakes[p.name] = candidates[step:]
		}
		pairs = append(pairs, p)
	}
	for i, item := range deployed {
		if !matched[i] {
			pairs = append(pairs, pair{name: item.Get(by).Scalar(), old: item})
		}
	}
	return pairs
}

// keyed reports whether a field is a list whose items are told apart by a key.
func keyed(field *config.Field) bool { return field != nil && field.By != "" }
