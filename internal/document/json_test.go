package document_test

import (
	"fmt"
	"strings"
	"testing"

	"clusterform/internal/document"
)

func TestJSONKeepsOrderTypesAndDigits(t *testing.T) {
	const text = `{"z":200,"a":"200","f":[1.0,1.10,1e3,-0,18446744073709551615],"t":true,"n":null,"e":[{},[]],"h":"<&>"}`
	wantJSON(t, parse(t, text), text)
}

func TestJSONEscapes(t *testing.T) {
	if got, want := parse(t, `"\"\\\/\b\f\n\r\t\u00e9\ud83d\ude00"`).Text, "\"\\/\b\f\n\r\té😀"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIndentedJSON(t *testing.T) {
	const want = "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": []\n}\n"
	if got := string(parse(t, `{"a":[1,{}],"b":[]}`).JSON()); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPositions(t *testing.T) {
	for _, text := range []string{"{\"a\": 1,\n\"é\":  2}", "{\"a\": 1,\r\n\"é\":  2}", "{\"a\": 1,\r\"é\":  2}", "a: 1\r\né:    2"} {
		field := parse(t, text).Fields[1]
		if field.Position != (document.Position{Line: 2, Column: 1}) || field.Value.Position != (document.Position{Line: 2, Column: 7}) {
			t.Errorf("%q: key at %v, value at %v", text, field.Position, field.Value.Position)
		}
	}
}

func TestLimitsAreInclusive(t *testing.T) {
	parse(t, strings.Repeat("[", 64)+strings.Repeat("]", 64))
	parse(t, strings.Repeat("- ", 64)+"a")
	if got := len(parse(t, `"`+strings.Repeat("a", document.MaxSize-2)+`"`).Text); got != document.MaxSize-2 {
		t.Errorf("read %d bytes", got)
	}
}

func TestBrokenJSON(t *testing.T) {
	var manyKeys strings.Builder
	for i := range 100 {
		fmt.Fprintf(&manyKeys, "\"k%d\":0,\n", i)
	}
	checkRefusals(t, document.ParseJSON, []refusal{
		{"empty", " \n", 0, 0, "empty"},
		{"trailing comma", "{\"a\": 1,\n}", 2, 1, "trailing comma"},
		{"missing comma", "{\"a\": 1\n \"s3cret\": 2}", 2, 2, "',' or '}'"},
		{"missing colon", `{"a" 1}`, 1, 6, "':'"},
		{"cut off", `{"a": [1`, 1, 9, "ends here"},
		{"cut off in a string", `{"a": "s3cret`, 1, 7, "ends inside the string"},
		{"bare word", `{"a": s3cret}`, 1, 7, "a value"},
		{"unfilled variable", `{"a": ${Size}}`, 1, 7, "not filled in"},
		{"Python's words", `[NaN]`, 1, 2, "no NaN"},
		{"code fence", "```json\n{}\n```", 1, 1, "code fence"},
		{"comment", "{// note\n}", 1, 2, "no comments"},
		{"single quotes", `{'a': 1}`, 1, 2, "double quotes"},
		{"curly quotes", `{“a”: 1}`, 1, 2, "straight"},
		{"no-break space", "{\u00a0\"a\": 1}", 1, 2, "no-break space"},
		{"leading zero", `[007]`, 1, 2, "leading zero"},
		{"raw newline", "[\"a\nb\"]", 1, 4, "line ends inside"},
		{"raw tab", "[\"a\tb\"]", 1, 4, "tab"},
		{"Windows path", `["C:\dir"]`, 1, 5, "backslash"},
		{"half a surrogate pair", `["\ud83d"]`, 1, 3, "surrogate"},
		{"Latin-1", "[\"caf\xe9\"]", 1, 6, "UTF-8"},
		{"two values", `{} {}`, 1, 4, "nothing more"},
		{"duplicate key", "{\"a\": 1,\n\"\\u0061\": 2}", 2, 1, `duplicate key "a", first given at line 1, column 2`},
		{"duplicate key in a large map", "{" + manyKeys.String() + `"k70":0}`, 101, 1, "line 71"},
		{"too deep", strings.Repeat("[", 65), 1, 65, "64 levels"},
		{"too large", strings.Repeat(" ", document.MaxSize) + "1", 0, 0, "1 MB"},
	})
}
