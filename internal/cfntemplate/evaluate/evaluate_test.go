package evaluate_test

import (
	"encoding/json"
	"strings"
	"testing"

	"clusterform/internal/cfntemplate/evaluate"
)

func run(value string) (*evaluate.Stack, error) {
	return evaluate.Evaluate(evaluate.Input{
		StackID:    evaluate.StackID("123456789012", "cn-north-1", "hpc", "seed"),
		Parameters: map[string]string{"Names": "a,b"},
		Body: `
Parameters: {Names: {Type: CommaDelimitedList}, Size: {Type: Number, Default: 200}}
Mappings: {Zones: {cn-north-1: {First: north}}}
Conditions:
  Big: {Fn::Equals: [{Ref: Size}, 200]}
  Small: {Fn::Not: [{Condition: Big}]}
Resources:
  Role: {Type: AWS::IAM::Role, Properties: {RoleName: named, Path: /p/}}
  Subject: {Type: Custom::Subject, Properties: {Value: ` + value + `}}`,
	})
}

func TestFunctions(t *testing.T) {
	for value, want := range map[string]string{
		`2012-10-17`:  `"2012-10-17"`,
		`{Ref: Size}`: `"200"`,
		`{Fn::Join: ["-", [1, {Fn::Select: [1, {Ref: Names}]}, {Ref: "AWS::URLSuffix"}]]}`:      `"1-b-amazonaws.com.cn"`,
		`{Fn::Sub: ["${Role} ${Role.Arn} ${x} ${!x}", {x: "${Role}"}]}`:                         `"named arn:aws-cn:iam::123456789012:role/p/named ${Role} ${x}"`,
		`{Fn::FindInMap: [Zones, {Ref: "AWS::Region"}, First]}`:                                 `"north"`,
		`[{Fn::If: [Small, {Ref: Unknown}, {Ref: "AWS::NoValue"}]}, {Fn::Split: [":", "a:b"]}]`: `[["a","b"]]`,
	} {
		stack, err := run(value)
		if err != nil {
			t.Fatalf("%s: %v", value, err)
		}
		if got, _ := json.Marshal(stack.Resources["Subject"].Properties["Value"]); string(got) != want {
			t.Errorf("%s: got %s, want %s", value, got, want)
		}
	}
}

func TestBrokenTemplates(t *testing.T) {
	for value, want := range map[string]string{
		`{Ref: Unknown}`:             "Unresolved resource dependencies [Unknown]",
		`{Fn::Sub: "${HOME}"}`:       "Unresolved resource dependencies [HOME]",
		`{Fn::GetAtt: [Subject, A]}`: "Circular dependency between resources: [Subject]",
		`{Fn::Select: [2, [a]]}`:     "Fn::Select",
		`{Fn::If: [Unknown, a, b]}`:  "condition",
	} {
		if _, err := run(value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", value, err, want)
		}
	}
}
