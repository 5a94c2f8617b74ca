package redact

import (
	"cmp"
	"testing"

	"clusterform/internal/document"
)

func TestHide(t *testing.T) {
	config, err := document.ParseJSON([]byte(`{"HeadNode": {"InstanceType": "c5.large", "CustomActions": {"OnNodeStart":
		{"Sequence": [{"Script": "s.sh", "Args": ["pa\"ss\nsecond line", 1, "abcdef", "defghi"]}]}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"c5.large runs s.sh":             "c5.large runs s.sh",
		`got "pa\"ss\nsecond line"`:      `got "(hidden)"`,
		"line 2: second line: not found": "line 2: (hidden): not found",
		"s.sh 1 on i-0123":               "s.sh (hidden) on i-0123",
		"--key=xabcdefghix":              "--key=x(hidden)x",
	} {
		if got := In(config, nil).Hide(text); got != want {
			t.Errorf("Hide(%q) = %q, want %q", text, got, want)
		}
	}
}

func argument(text string) Values {
	return In(document.NewMap(document.Field{Key: "Args", Value: document.NewList(document.NewString(text))}))
}

func TestHideSeesThroughWhatLogsDo(t *testing.T) {
	for _, c := range []struct{ name, argument, text, want string }{
		{"set -x", "hunter2xyz's", `+ login 'hunter2xyz'\''s' now`, `+ login '(hidden)' now`},
		{"set -x with a backslash", `a\b'cdef`, `+ login 'a\b'\''cdef' now`, `+ login '(hidden)' now`},
		{"shlex", "it's-a-key", `run 'it'"'"'s-a-key' now`, `run '(hidden)' now`},
		{"printf %q", "two words$", `run two\ words\$ now`, `run (hidden) now`},
		{"ANSI-C quotes", "pä\tss", `run $'p\303\244\tss' now`, `run $'(hidden)' now`},
		{"shell inside JSON inside JSON", `o'k"key`, `{"m":"\"'o'\\\\''k\\\"key'\""} now`, `{"m":"\"'(hidden)'\""} now`},
		{"JSON's escapes", "<pä😀ss>", `got "\u003cp\u00e4\ud83d\ude00ss\u003e" now`, `got "(hidden)" now`},
		{"Python's ascii", "pä\\ss", `got 'p\xe4\\ss' now`, `got '(hidden)' now`},
		{"Python's bytes", "päss!", `got b'p\xc3\xa4ss!' now`, `got b'(hidden)' now`},
		{"SQL", "o'brien", `BY 'o''brien' now`, `BY '(hidden)' now`},
		{"URL", "p@ss/word", "GET /?key=p%40ss%2Fword now", "GET /?key=(hidden) now"},

		{"cut before an ellipsis", "hunter2xyz", "login hunte... failed", "login (hidden)... failed"},
		{"cut by the end", "hunter2xyz", "login hunter", "login (hidden)"},
		{"cut without a mark", "hunter2xyzabc", "login hunter2xy (truncated)", "login (hidden) (truncated)"},
		{"cut at a dot", "hunt.er2xyz", "login hunt... failed", "login (hidden)... failed"},
		{"cut in the middle", "hunter2xyzabcdef", "login 'hunt…cdef' failed", "login '(hidden)…(hidden)' failed"},
		{"cut at the start", "hunter2xyzabc", "er2xyzabc: not found", "(hidden): not found"},
		{"cut at both ends", "hunter2xyzabc", "near ...er2xy... here", "near ...(hidden)... here"},
		{"cut and quoted", "it's-a-long-key", `+ login 'it'\''s-a-lo...`, `+ login '(hidden)...`},
		{"part, cut", "--password=hunter2xyz", "bad password hunter2...", "bad password (hidden)..."},

		{"option's value", "--password=x7 y=z", "bad password x7 y=z!", "bad password (hidden)!"},
		{"short value", "--password=x", "bad password x on xeon", "bad password (hidden) on xeon"},
		{"list of settings", "user=ann,password='s3 cret'", "ann gave s3 cret today", "(hidden) gave (hidden) today"},
		{"option and value in one", "--user ann --password letmein", "letmein is wrong", "(hidden) is wrong"},
		{"short option", "-pletmein", "letmein is wrong", "(hidden) is wrong"},
		{"JSON", `{"password": "letmein"}`, "password letmein is wrong", "password (hidden) is wrong"},
		{"user and password", "ann:letmein", "letmein is wrong", "(hidden) is wrong"},
		{"URL's password", "https://ann:letmein@git.example/x", "letmein is wrong", "(hidden) is wrong"},
		{"word", "join corp hunter2xyz", "hunter2xyz: not found", "(hidden): not found"},

		{"another ARN", "arn:aws:sns:us-east-1:123456789012:a", "no arn:aws:iam::123456789012:role/x in us-east-1", ""},
		{"another path", "/opt/parallelcluster/x", "tag parallelcluster:version is in /opt/slurm", ""},
		{"plain words", "install the failed packages", "the stack failed", ""},
		{"a word that begins alike", "Resourceful1", "Resources were cancelled", ""},
	} {
		if got := argument(c.argument).Hide(c.text); got != cmp.Or(c.want, c.text) {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}
