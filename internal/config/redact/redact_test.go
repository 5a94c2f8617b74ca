package redact

import (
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
