package cfn_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clusterform/internal/testkit/seeded"
	"clusterform/template/cfn"
)

func TestMain(m *testing.M) { seeded.Main(m, 100) }

func TestJSON(t *testing.T) {
	for want, value := range map[string]any{
		`{"a":[1,true,"x"],"b":{}}`:                 cfn.Map{"b": cfn.Map{}, "a": []any{1, new(true), "x"}},
		`{"kept":false}`:                            cfn.Map{"kept": false, "a": nil, "b": (*int)(nil), "c": []string(nil), "d": cfn.Optional("")},
		`"\u00e9\ud83d\ude00\n"`:                    "é😀\n",
		`{"z":null,"a":"\u00e9"}`:                   json.RawMessage(`{"z":null,"a":"é"}`),
		`"ab"`:                                      cfn.Concat("a", nil, cfn.Concat("b")),
		`{"Fn::Join":["",["a,",{"Ref":"X"},"b,"]]}`: cfn.Join(",", []any{"a", cfn.Concat(cfn.Ref("X"), "b"), nil}),
		`{"Fn::Join":["",["{\"id\":\"",{"Ref":"X"},"\",\"of\":{\"Ref\":{}}}"]]}`: cfn.JSONText(
			cfn.Map{"id": cfn.Ref("X"), "of": cfn.Map{"Ref": cfn.Map{}}}),
	} {
		if got := string(cfn.JSON(value)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestJSONTextKeepsAnyText(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"{", "{{", "resolve:", cfn.DynamicReference, `\`, `"`}))
	rapid.Check(t, func(t *rapid.T) {
		want := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		text := cfn.JSONText([]any{want}).(string)
		var got []string
		if err := json.Unmarshal([]byte(text), &got); err != nil || got[0] != want || strings.Contains(text, cfn.DynamicReference) {
			t.Fatalf("%q is written as %s (%v)", want, text, err)
		}
	})
}

func TestLogicalID(t *testing.T) {
	for want, path := range map[string][]string{
		"mypoolGroup":                 {"my-pool Group"},
		"CloudwatchDashboard88785441": {"CloudwatchDashboard", "Resource"},
		"ComputeFleetTerminateComputeFleetCustomResource9CE1795B": {"ComputeFleet", "TerminateComputeFleetCustomResource"},
	} {
		if got := cfn.LogicalID(path...); got != want {
			t.Errorf("%q gives %s, want %s", path, got, want)
		}
	}
}

func TestValuesCrossIntoAndOutOfANestedStack(t *testing.T) {
	parent := cfn.New("parent")
	queue := parent.Add("Queue", "AWS::SQS::Queue", nil)
	nested := parent.Nest("Child", "child")
	imported := nested.Import(cfn.Map{"arn": queue.Attr("Arn"), "list": []any{queue.Ref(), cfn.Ref(cfn.Region), "text"}})
	for want, value := range map[string]any{
		`{"arn":{"Ref":"ParentQueueArn"},"list":[{"Ref":"ParentQueue"},{"Ref":"AWS::Region"},"text"]}`: imported,
		`{"ParentQueue":{"Ref":"Queue"},"ParentQueueArn":{"Fn::GetAtt":["Queue","Arn"]}}`:              nested.Stack.Properties["Parameters"],
		`{"Fn::GetAtt":["Child","Outputs.Name"]}`:                                                      nested.Export("Name", "text"),
	} {
		if got := string(cfn.JSON(value)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRenderReportsMistakes(t *testing.T) {
	for want, add := range map[string]func(*cfn.Template, string){
		"logical id Same":                          func(t *cfn.Template, _ string) { t.Add("Same", "Type", nil) },
		"501 resources and CloudFormation's limit": func(t *cfn.Template, id string) { t.Add(id, "Type", nil) },
		"501 parameters":                           func(t *cfn.Template, id string) { t.Parameter(id, "", "") },
		"501 outputs":                              func(t *cfn.Template, id string) { t.Output(id, "", "") },
	} {
		template := cfn.New("")
		for i := range 501 {
			add(template, fmt.Sprint("Id", i))
		}
		if _, err := template.Render(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.80v, want an error with %q", err, want)
		}
	}
}
