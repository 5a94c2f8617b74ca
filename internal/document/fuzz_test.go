package document_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"testing"

	"clusterform/internal/document"
)

// FuzzJSON holds the reader to encoding/json's verdict, but for what it refuses on purpose.
func FuzzJSON(f *testing.F) {
	for _, c := range meanings {
		f.Add([]byte(c.json))
	}
	f.Add([]byte(`{"a": "\ud83d\ude00", "a": [1e-7,]}`))
	onPurpose := regexp.MustCompile(`duplicate key|surrogate|UTF-8|limit of`)
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := document.ParseJSON(data)
		valid := json.Valid(bytes.TrimPrefix(data, []byte("\uFEFF")))
		switch {
		case err == nil && valid:
			checkCopies(t, doc)
		case err == nil:
			t.Fatal("accepted what encoding/json refuses")
		case valid && !onPurpose.MatchString(err.Error()):
			t.Fatalf("refused what encoding/json accepts: %v", err)
		}
	})
}

func FuzzYAML(f *testing.F) {
	for _, c := range meanings {
		f.Add([]byte(c.yaml))
	}
	f.Add([]byte("\xff\xfea\x00:\x00 \x00\x3d\xd8\x00\xde"))
	f.Add([]byte("? [a]\n: &x {<<: *x}\n---\n\t!Ref \"\\"))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := document.Parse(data)
		var failure *document.Error
		if err == nil {
			checkCopies(t, doc)
		} else if !errors.As(err, &failure) {
			t.Fatalf("got %T, want a *document.Error", err)
		}
	})
}
