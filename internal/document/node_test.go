package document_test

import (
	"errors"
	"strings"
	"testing"

	"clusterform/internal/document"
)

func parse(t testing.TB, text string) *document.Node {
	t.Helper()
	node, err := document.Parse([]byte(text))
	if err != nil {
		t.Fatalf("parse %q: %v", text, err)
	}
	return node
}

func wantJSON(t testing.TB, node *document.Node, want string) {
	t.Helper()
	if got := string(node.CompactJSON()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// refusal is a text that is no document, with the place and the cause that its error must give.
type refusal struct {
	name, text   string
	line, column int
	cause        string
}

// checkRefusals also checks that no error repeats the value s3cret.
func checkRefusals(t *testing.T, read func([]byte) (*document.Node, error), refusals []refusal) {
	t.Helper()
	for _, c := range refusals {
		t.Run(c.name, func(t *testing.T) {
			_, err := read([]byte(c.text))
			var failure *document.Error
			if !errors.As(err, &failure) {
				t.Fatalf("got %v, want a *document.Error", err)
			}
			if failure.Line != c.line || failure.Column != c.column || !strings.Contains(failure.Message, c.cause) {
				t.Errorf("got %q, want %d:%d and %q", err, c.line, c.column, c.cause)
			}
			if strings.Contains(err.Error(), "s3cret") {
				t.Errorf("%q quotes a value", err)
			}
		})
	}
}

func TestAbsentValuesCanBeFollowed(t *testing.T) {
	doc := parse(t, `{"a": {"b": "text", "list": [1, 2]}}`)
	if got := doc.Get("a", "b").Scalar(); got != "text" {
		t.Errorf("a.b = %q", got)
	}
	if got := len(doc.Get("a", "list").Elements()); got != 2 {
		t.Errorf("a.list has %d items", got)
	}
	if absent := doc.Get("a", "b", "c", "d"); absent != nil || absent.Scalar() != "" || absent.Elements() != nil {
		t.Errorf("a.b.c.d = %v", absent)
	}
}

func TestEditingACloneLeavesTheOriginal(t *testing.T) {
	const text = `{"a":{"b":1,"c":2},"d":[{"e":3}]}`
	doc := parse(t, text)
	clone := doc.Clone()
	clone.Get("a").Set("b", document.NewBool(true))
	clone.Get("a").Delete("c")
	clone.Get("d").Items[0].Set("f", document.NewList(document.NewInt(4), document.NewNull()))
	wantJSON(t, clone, `{"a":{"b":true},"d":[{"e":3,"f":[4,null]}]}`)
	wantJSON(t, doc, text)
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`, true},
		{`{"a":1}`, `{"b":1}`, false},
		{`{"a":null}`, `{}`, false},
		{`[1,2]`, `[2,1]`, false},
		{`[]`, `{}`, false},
		{`200`, `"200"`, false},
		{`200`, `2.00e2`, true},
		{`200`, `20`, false},
		{`0.05`, `5E-2`, true},
		{`-0.0`, `0`, true},
		{`-1`, `1`, false},
		{`9007199254740993`, `9007199254740992.0`, false},
		{`1e999`, `1.0e+999`, true},
		{`1e99999999999999999999`, `1.0e+99999999999999999999`, true},
		{`1e99999999999999999999`, `1e99999999999999999998`, false},
	} {
		a, b := parse(t, c.a), parse(t, c.b)
		if a.Equal(b) != c.want || b.Equal(a) != c.want {
			t.Errorf("%s equals %s: want %t", c.a, c.b, c.want)
		}
	}
}
