package evaluate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clusterform/internal/facts"
)

// noValue is AWS::NoValue, which removes the key or item that holds it.
type noValue struct{}

var placeholder = regexp.MustCompile(`\$\{[^}]*\}`)

func (e *evaluator) resolve(node any) any {
	switch node := node.(type) {
	case []any:
		items := make([]any, 0, len(node))
		for _, item := range node {
			if value := e.resolve(item); value != (noValue{}) {
				items = append(items, value)
			}
		}
		return items
	case map[string]any:
		for key, argument := range node {
			if len(node) == 1 && (key == "Ref" || strings.HasPrefix(key, "Fn::")) {
				return e.call(key, argument)
			}
		}
		return e.resolveEach(node)
	default:
		return node
	}
}

func (e *evaluator) resolveEach(node map[string]any) map[string]any {
	resolved := make(map[string]any, len(node))
	for key, item := range node {
		if value := e.resolve(item); value != (noValue{}) {
			resolved[key] = value
		}
	}
	return resolved
}

func (e *evaluator) call(function string, argument any) any {
	// Only the branch that is taken may be resolved.
	if branches := List(argument); function == "Fn::If" && len(branches) == 3 {
		if e.holds(Text(branches[0])) {
			return e.resolve(branches[1])
		}
		return e.resolve(branches[2])
	}
	args := List(e.resolve(argument))
	switch count := len(args); {
	case function == "Ref" && count == 1:
		return e.ref(Text(args[0]))
	case function == "Fn::GetAtt" && count > 0:
		return e.attribute(join(args, "."))
	case function == "Fn::Base64" && count == 1:
		// Left readable: nothing here boots from it.
		return args[0]
	case function == "Fn::Join" && count == 2:
		return join(List(args[1]), Text(args[0]))
	case function == "Fn::Split" && count == 2:
		return split(Text(args[1]), Text(args[0]))
	case function == "Fn::Select" && count == 2:
		if index, err := strconv.Atoi(Text(args[0])); err == nil && index >= 0 && index < len(List(args[1])) {
			return List(args[1])[index]
		}
	case function == "Fn::Sub" && count > 0:
		variables, _ := args[count-1].(map[string]any)
		return e.substitute(Text(args[0]), variables)
	case function == "Fn::FindInMap" && count == 3:
		if value, ok := e.template.Mappings[Text(args[0])][Text(args[1])][Text(args[2])]; ok {
			return value
		}
	}
	e.fail("Template error: %s is unknown or has wrong arguments: %.200v", function, args)
	return nil
}

func (e *evaluator) ref(name string) any {
	switch name {
	case "AWS::NoValue":
		return noValue{}
	case "AWS::AccountId":
		return e.arn.AccountID
	case "AWS::Partition":
		return e.arn.Partition
	case "AWS::Region":
		return e.arn.Region
	case "AWS::StackId":
		return e.ID
	case "AWS::StackName":
		return e.Name
	case "AWS::URLSuffix":
		return facts.URLSuffix(e.arn.Region)
	}
	value, isParameter := e.Parameters[name]
	switch {
	case !isParameter:
		return e.resource(name).PhysicalID
	case strings.Contains(e.template.Parameters[name].Type, "List"):
		return split(value, ",")
	default:
		return value
	}
}

func (e *evaluator) substitute(text string, variables map[string]any) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		name := match[len("${") : len(match)-1]
		if literal, escaped := strings.CutPrefix(name, "!"); escaped {
			return "${" + literal + "}"
		}
		if value, ok := variables[name]; ok {
			return Text(value)
		}
		if strings.Contains(name, ".") {
			return e.attribute(name)
		}
		return Text(e.ref(name))
	})
}

// holds evaluates a named condition. No name means no condition.
func (e *evaluator) holds(name string) bool { return name == "" || e.test(e.template.Conditions[name]) }

func (e *evaluator) test(condition any) bool {
	node, _ := condition.(map[string]any)
	for function, argument := range node {
		switch args := List(argument); {
		case function == "Condition":
			return e.holds(Text(argument))
		case function == "Fn::Equals" && len(args) == 2:
			return Text(e.resolve(args[0])) == Text(e.resolve(args[1]))
		case function == "Fn::Not" && len(args) == 1:
			return !e.test(args[0])
		case function == "Fn::Or":
			return slices.ContainsFunc(args, e.test)
		case function == "Fn::And":
			return !slices.ContainsFunc(args, func(each any) bool { return !e.test(each) })
		}
	}
	e.fail("Template format error: Unresolved or malformed condition: %.200v", condition)
	return false
}

func join(items []any, glue string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = Text(item)
	}
	return strings.Join(parts, glue)
}

func split(text, glue string) []any {
	var items []any
	for part := range strings.SplitSeq(text, glue) {
		items = append(items, part)
	}
	return items
}
