package iampolicy_test

import (
	"testing"

	"clusterform/internal/aws/iampolicy"
)

func TestWildcards(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"role/*", "role/a/b", true},
		{"role/*/b", "role/a/b/c", false},
		{"*a*b", "aab-ab", true},
		{"a?c", "a/c", true},
		{"a?c", "ac", false},
		{"a**", "a", true},
		{"a", "a*", false},
		{"", "a", false},
	} {
		if got := (iampolicy.Patterns{c.pattern}).Match(c.text); got != c.want {
			t.Errorf("%q on %q: got %t", c.pattern, c.text, got)
		}
	}
}

func TestConditionsAndDenials(t *testing.T) {
	statements, err := iampolicy.Parse([]byte(`{"Version": "2012-10-17", "Statement": [
		{"Effect": "Allow", "Action": "IAM:Pass*", "Resource": "*", "Condition": {"StringEquals": {"service": ["ec2", "lambda"]}}},
		{"Effect": "Deny", "Action": ["iam:PassRole"], "Resource": "admin", "Condition": {"StringNotEquals": {"team": "ops"}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		resource string
		context  map[string]string
		want     bool
	}{
		{"node", nil, true},
		{"node", map[string]string{"service": "ec2"}, true},
		{"node", map[string]string{"service": "glue"}, false},
		{"node", map[string]string{"service": ""}, false},
		{"admin", map[string]string{"team": "ops"}, true},
		{"admin", map[string]string{"team": "dev"}, false},
		{"admin", map[string]string{"team": ""}, false},
	} {
		request := iampolicy.Request{Action: "iam:PassRole", Resource: c.resource, Context: c.context}
		if got := iampolicy.Allows(statements, request); got != c.want {
			t.Errorf("%s: got %t", request, got)
		}
	}
}

func TestAnElementThatIsNotJudgedIsAnError(t *testing.T) {
	if _, err := iampolicy.Parse([]byte(`{"Statement": [{"Effect": "Allow", "NotAction": "s3:*", "Resource": "*"}]}`)); err == nil {
		t.Error("NotAction was ignored")
	}
}
