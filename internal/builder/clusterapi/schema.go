package clusterapi

import (
	"strconv"
	"strings"
)

// wholeSection is the key under which the API reports a problem of a section and not of one of its fields.
const wholeSection = "_schema"

type schemaProblem struct{ path, message string }

// schemaProblems turns the API's account of a config that does not fit the schema into paths and messages.
// That account is a printed Python value, such as [('Scheduling', {'SlurmQueues': {0: {'Name': ['Too long.']}}})].
// Text of any other form comes back whole.
func schemaProblems(text string) []schemaProblem {
	whole := []schemaProblem{{message: text}}
	if !strings.HasPrefix(text, "[(") {
		return whole
	}
	var (
		problems []schemaProblem
		// open has one entry for each bracket that is open: the key last seen directly inside it.
		open     []string
		afterKey bool
	)
	for rest := text; rest != ""; {
		token := nextToken(rest)
		rest = rest[len(token):]
		switch first := token[0]; {
		case strings.IndexByte("[({", first) >= 0:
			open = append(open, "")
		case len(open) == 0:
			return whole
		case strings.IndexByte("])}", first) >= 0:
			open = open[:len(open)-1]
		case strings.IndexByte(",: ", first) >= 0:
		case afterKey || strings.HasPrefix(rest, ":"):
			open[len(open)-1] = pathStep(token)
		default:
			problems = append(problems, schemaProblem{strings.TrimPrefix(strings.Join(open, ""), "."), unquote(token)})
		}
		afterKey = token == "("
	}
	if len(problems) == 0 {
		return whole
	}
	return problems
}

// nextToken returns the quoted string, the digits or the one other byte at the start of the text.
func nextToken(text string) string {
	if quote := text[0]; quote == '\'' || quote == '"' {
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case quote:
				return text[:i+1]
			}
		}
		return text
	}
	return text[:max(1, len(text)-len(strings.TrimLeft(text, "0123456789")))]
}

func pathStep(token string) string {
	if _, err := strconv.Atoi(token); err == nil {
		return "[" + token + "]"
	}
	if key := unquote(token); key != wholeSection {
		return "." + key
	}
	return ""
}

func unquote(token string) string {
	if len(token) < 2 || token[0] != token[len(token)-1] {
		return token
	}
	return strings.NewReplacer(`\\`, `\`, `\'`, `'`).Replace(token[1 : len(token)-1])
}
