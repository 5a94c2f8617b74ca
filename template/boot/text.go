package boot

import (
	"strings"

	"clusterform/template/cfn"
)

// resolvedSize is what an id, name or ARN that is known only at deployment is taken to need.
const resolvedSize = 64

// text is strings, intrinsic functions and further texts. They are joined once, since each compute resource has its own.
type text []any

func (t text) value() any { return cfn.Concat(t.appendPieces(make([]any, 0, 128))...) }

func (t text) appendPieces(pieces []any) []any {
	for _, piece := range t {
		if inner, ok := piece.(text); ok {
			pieces = inner.appendPieces(pieces)
		} else {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// block writes whole lines as a literal YAML scalar. Intrinsic functions must not span lines.
func (t text) block(indent string) text {
	pieces := t.appendPieces(make([]any, 0, 64))
	for i, piece := range pieces {
		if literal, ok := piece.(string); ok {
			pieces[i] = strings.ReplaceAll(literal, "\n", "\n"+indent)
		}
	}
	last := len(pieces) - 1
	pieces[last] = strings.TrimSuffix(pieces[last].(string), indent)
	return text{"|\n", indent, text(pieces)}
}

// deployedSize estimates the length of a joined text once CloudFormation has resolved it.
func deployedSize(value any) int {
	if literal, ok := value.(string); ok {
		return len(literal)
	}
	arguments, joined := value.(cfn.Map)["Fn::Join"].([]any)
	if !joined {
		return resolvedSize
	}
	size := 0
	for _, piece := range arguments[1].([]any) {
		size += deployedSize(piece)
	}
	return size
}
