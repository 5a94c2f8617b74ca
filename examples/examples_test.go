package examples_test

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"clusterform/internal/cfntemplate/evaluate"
	"clusterform/internal/cfntemplate/shortform"
	"clusterform/internal/check/validate"
	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/localcloud"
	"clusterform/internal/localcloud/simulation"
	"clusterform/internal/provider/properties"
)

var answers = map[string]string{
	"ServiceToken": localcloud.FunctionARN, "ProviderTemplateUrl": "../template.yaml", "ClusterName": "hpc",
	"SubnetId": "subnet-0a1b2c3d4e5f6000a", "KeyName": "admin",
	"ApiUrl": "http://127.0.0.1/prod", "ApiRoleArn": "arn:aws:iam::123456789012:role/api",
}

// toJSONString stands in for Fn::ToJsonString, which belongs to a transform that the evaluator does not have.
const toJSONString = "ToJsonString"

func readTemplate(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, err = shortform.Expand(text)
	}
	return strings.ReplaceAll(string(text), "Fn::"+toJSONString+":", toJSONString+":"), err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// deploy evaluates an example, and the provider's template if it nests that.
func deploy(t *testing.T, path string) *evaluate.Stack {
	t.Helper()
	body, err := readTemplate(path)
	check(t, err)
	var declared struct{ Parameters map[string]any }
	check(t, evaluate.Decode([]byte(body), &declared))
	parameters := map[string]string{}
	for name, answer := range answers {
		if declared.Parameters[name] != nil {
			parameters[name] = answer
		}
	}
	stack, err := evaluate.Evaluate(evaluate.Input{
		StackID: evaluate.StackID(localcloud.Account, localcloud.Region, "example", ""), Body: body, Parameters: parameters, Fetch: readTemplate,
	})
	check(t, err)
	given := stack.Resources["Cluster"].Properties
	if call, ok := given["ParallelClusterConfigJson"].(map[string]any); ok {
		given["ParallelClusterConfigJson"] = string(toJSON(t, call[toJSONString]))
	}
	return stack
}

func toJSON(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	check(t, err)
	return text
}

func eachExample(t *testing.T, test func(*testing.T, *evaluate.Stack)) {
	paths, err := filepath.Glob("*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) { test(t, deploy(t, path)) })
	}
}

func TestEachConfigIsValid(t *testing.T) {
	eachExample(t, func(t *testing.T, stack *evaluate.Stack) {
		given, err := properties.Parse(toJSON(t, stack.Resources["Cluster"].Properties))
		check(t, err)
		doc, err := given.Source.Config(nil)
		check(t, err)
		cluster, err := config.Decode(doc)
		check(t, err)
		for _, finding := range validate.Offline(validate.Input{Config: cluster, Name: given.ClusterName, Region: localcloud.Region}) {
			if finding.Level == validate.Error {
				t.Error(finding)
			}
		}
	})
}

func TestEachOutputReadsAnAttributeThatACreateReturns(t *testing.T) {
	eachExample(t, func(t *testing.T, stack *evaluate.Stack) {
		resource := stack.Resources["Cluster"]
		event, err := document.ParseJSON(toJSON(t, map[string]any{"RequestType": "Create", "ResourceProperties": resource.Properties}))
		check(t, err)
		account := simulation.New(slog.New(slog.DiscardHandler))
		defer account.Close()
		outcome, err := account.Send(t.Context(), event)
		check(t, err)

		// The evaluator spells an attribute as the physical id, a dot and its name.
		attribute := regexp.MustCompile(regexp.QuoteMeta(resource.PhysicalID) + `\.([\w.]+)`)
		for name, value := range stack.Outputs {
			if match := attribute.FindStringSubmatch(value); match == nil || outcome.Reply.Data[match[1]] == "" {
				t.Errorf("output %s is %s, and the reply is %s", name, value, cmp.Or(outcome.Reply.Reason, string(outcome.Reply.Body)))
			}
		}
		if len(stack.Outputs) == 0 {
			t.Error("there is no output")
		}
	})
}
