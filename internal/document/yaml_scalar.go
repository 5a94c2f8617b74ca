package document

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strings"
	"sync"
)

// longestNumber bounds the work of changing a number's base.
const longestNumber = 4096

// numberForms are the integers and floats of YAML 1.1, as PyYAML knows them.
var numberForms = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`[-+]?0b[01_]+`,
		`[-+]?0x[0-9a-fA-F_]+`,
		`[-+]?0[0-7_]*`,
		`[-+]?[1-9][0-9_]*(?::[0-5]?[0-9])*`,
		`(?:[-+]?[0-9][0-9_]*\.|\.[0-9])[0-9_]*(?:[eE][-+][0-9]+)?`,
		`[-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+\.[0-9_]*`,
		`[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)`,
	}, "|") + `)$`)
})

// plainScalar gives an unquoted scalar the type that YAML 1.1 gives it. The Go parser would follow 1.2.
func plainScalar(text string, at Position) (*Node, error) {
	node := &Node{Kind: String, Text: text, Position: at}
	switch text {
	case "", "~", "null", "Null", "NULL":
		node.Kind, node.Text = Null, ""
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		node.Kind, node.Text = Bool, "true"
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		node.Kind, node.Text = Bool, "false"
	case "=", "<<":
		return nil, errorAt(at, "YAML reserves this value; put it in quotes")
	default:
		if !startsLikeNumber(text) || !numberForms().MatchString(text) {
			break
		}
		number, ok := jsonNumber(text)
		if !ok {
			return nil, errorAt(at, "YAML reads this value as a number that JSON cannot hold; put it in quotes")
		}
		node.Kind, node.Text = Number, number
	}
	return node, nil
}

// jsonNumber respells one of the numberForms for JSON, and keeps its digits where it can.
func jsonNumber(text string) (string, bool) {
	if json.Valid([]byte(text)) {
		return text, true
	}
	if len(text) > longestNumber {
		return "", false
	}
	sign := ""
	if text[0] == '-' {
		sign = "-"
	}
	whole, fraction, isFloat := strings.Cut(strings.ReplaceAll(strings.TrimLeft(text, "+-"), "_", ""), ".")
	base := 0 // told by the prefix: 0b, 0x, or 0 for octal
	if isFloat || strings.Contains(whole, ":") {
		whole, base = "0"+whole, 10
	}
	value := new(big.Int)
	for place := range strings.SplitSeq(whole, ":") {
		digits, ok := new(big.Int).SetString(place, base)
		if !ok {
			return "", false
		}
		value.Mul(value, big.NewInt(60)).Add(value, digits)
	}
	number := sign + value.String()
	if isFloat {
		if fraction == "" || fraction[0] == 'e' || fraction[0] == 'E' {
			fraction = "0" + fraction
		}
		number += "." + fraction
	}
	return number, json.Valid([]byte(number))
}
