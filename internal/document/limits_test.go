package document_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"clusterform/internal/document"
)

func countValues(n *document.Node) int {
	count := 1
	for _, item := range n.Items {
		count += countValues(item)
	}
	for _, field := range n.Fields {
		count += countValues(field.Value)
	}
	return count
}

func TestMaxValuesIsExactInEveryStyle(t *testing.T) {
	for _, text := range []string{
		`{"a": [1, 2, {"b": null}], "c": "x,y"}`,
		"a:\n  - 1\n  - 2\n  - b: null\nc: x\n",
		"a: # comment\n- 1\n- 2\n- b:\nc: x y\n",
		"{a: [1, 2, {b: }], c: x}",
		"a: &x [1, 2]\nb: *x\n",
	} {
		values := countValues(parse(t, text))
		if _, err := (document.Parser{MaxValues: values}).Parse([]byte(text)); err != nil {
			t.Errorf("%q with a limit of %d: %v", text, values, err)
		}
		if _, err := (document.Parser{MaxValues: values - 1}).Parse([]byte(text)); !errors.Is(err, document.ErrTooManyValues) {
			t.Errorf("%q with a limit of %d: %v", text, values-1, err)
		}
	}
}

func TestTooManyValuesAreRefusedBeforeTheyAreBuilt(t *testing.T) {
	for _, entry := range []string{"1,", "a,", "[],", "? a\n", "- #\n", "a: 1 #\n"} {
		text := []byte("[" + strings.Repeat(entry, 100_000))
		allocations := testing.AllocsPerRun(1, func() {
			if _, err := (document.Parser{MaxValues: 100}).Parse(text); !errors.Is(err, document.ErrTooManyValues) {
				t.Errorf("%q: %v", entry, err)
			}
		})
		if allocations > 2000 {
			t.Errorf("%q: %.0f allocations", entry, allocations)
		}
	}
}

// ParseTagged always goes through the library, and ParseStored reads simple YAML itself.
func TestSimpleYAMLReadsAsTheLibraryReadsIt(t *testing.T) {
	pieces := rapid.SampledFrom(append(strings.Fields(`a b: 1 -1 - : [] {} "x" "é" "\x41\t\"" "\0" "\ud83d" "\U0001F600" " --- ... .5 no #`),
		"\n", "\n", "\n  ", "\n    ", "- ", "a: ", "c:\n", "d:\n  ", " ", "\r", "\t"))
	rapid.Check(t, func(t *rapid.T) {
		written, _ := anyDocument(3).Draw(t, "document").YAML()
		cut := rapid.IntRange(0, len(written)).Draw(t, "cut")
		noise := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "noise"), "")
		for _, text := range []string{string(written), noise, string(written[:cut]) + noise + string(written[cut:])} {
			got, err := document.ParseStored([]byte(text))
			want, wantErr := document.ParseTagged([]byte(text), func(*yaml.Node) {})
			if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
				t.Fatalf("%q:\ngot  %s (%v)\nwant %s (%v)", text, got.CompactJSON(), err, want.CompactJSON(), wantErr)
			}
		}
	})
}
