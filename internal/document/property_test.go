package document_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"clusterform/internal/document"
	"clusterform/internal/testkit/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m, 500) }

// hardTexts are strings that some YAML reader takes for something else, or some writer damages.
var hardTexts = append(strings.Fields(`yes No ON off true y n ~ null NULL 200 1_000 0755 0x1F 0b1 12:30:45 012345670123
	0o17 012345678901 1. .5 1.10 1.0e+3 1e3 1:30.5 .inf .nan 2024-01-01 2024-01-01T10:00:00 = << 2024-13-45 0x_ a/b a\/b
	😀 - --- ... ? *a &a !a #a @a %a {} [] ' " ${a}`),
	"", " a ", "a: b", "a #b", "a\n", "\na\n\n b", "\t", "\r\n", "\x00", "\x7f", "\u0085", "\u00a0", "\u2028", "\uFEFF",
	"\uFFFF", "\uFDD0\uFDD1", strings.Repeat("long ", 300))

var hardNumbers = strings.Fields(`1.0 1e3 1E3 1e21 1e-7 0.00001 1000000 123456789012 9007199254740993 18446744073709551615
	123456789012345678901234567890 -0 -0.0 1.10`)

func anyText() *rapid.Generator[string] {
	return rapid.OneOf(rapid.String(), rapid.SampledFrom(hardTexts), rapid.StringMatching(`[-+0-9a-fnoxy_.:eE/\\ ]{1,6}`))
}

func anyDocument(depth int) *rapid.Generator[*document.Node] {
	numbers := rapid.OneOf(rapid.SampledFrom(hardNumbers),
		rapid.StringMatching(`-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,20})?([eE][-+]?[0-9]{1,2})?`))
	kinds := []*rapid.Generator[*document.Node]{
		rapid.Map(anyText(), document.NewString),
		rapid.Map(numbers, func(text string) *document.Node { return &document.Node{Kind: document.Number, Text: text} }),
		rapid.Map(rapid.Bool(), document.NewBool),
		rapid.Just(document.NewNull()),
	}
	if depth == 0 {
		return rapid.OneOf(kinds...)
	}
	inner := anyDocument(depth - 1)
	lists := rapid.Map(rapid.SliceOfN(inner, 0, 5), func(items []*document.Node) *document.Node { return document.NewList(items...) })
	maps := rapid.Custom(func(t *rapid.T) *document.Node {
		node := document.NewMap()
		for _, key := range rapid.SliceOfN(anyText(), 0, 5).Draw(t, "keys") {
			node.Set(key, inner.Draw(t, "value"))
		}
		return node
	})
	return rapid.OneOf(append([]*rapid.Generator[*document.Node]{maps, lists}, kinds...)...)
}

// identical is Equal, but key order and digits count. Only an exponent form may be spelled another way.
func identical(a, b *document.Node) bool {
	respelled := a.Kind == document.Number && strings.ContainsAny(a.Text, "eE") && a.Equal(b)
	return a.Kind == b.Kind && (a.Text == b.Text || respelled) && slices.EqualFunc(a.Items, b.Items, identical) &&
		slices.EqualFunc(a.Fields, b.Fields, func(x, y document.Field) bool { return x.Key == y.Key && identical(x.Value, y.Value) })
}

func checkCopies(t rapid.TB, doc *document.Node) {
	t.Helper()
	yamlCopy, err := doc.YAML()
	if err != nil {
		t.Fatal(err)
	}
	if !json.Valid(doc.JSON()) {
		t.Fatalf("encoding/json refuses %s", doc.JSON())
	}
	if size, text := doc.JSONSize(), doc.JSON(); size > len(text) || size < len(text) && !bytes.Contains(text, []byte(`\`)) {
		t.Fatalf("JSONSize is %d for the %d bytes of %s", size, len(text), text)
	}
	for _, text := range [][]byte{doc.JSON(), doc.CompactJSON(), yamlCopy} {
		if back, err := document.ParseStored(text); err != nil || !identical(doc, back) {
			t.Fatalf("%s\ncame back as %s (%v) from\n%s", doc.CompactJSON(), back.CompactJSON(), err, text)
		}
	}
}

func TestAnyDocumentComesBackFromBothCopies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkCopies(t, anyDocument(3).Draw(t, "document")) })
}

func TestTheLayoutIsTheEncodersOwn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inner := anyDocument(3).Draw(t, "document")
		key := rapid.SampledFrom([]string{"name", strings.Repeat("k", 128), strings.Repeat("k", 1100), "two\nlines"}).Draw(t, "key")
		doc := document.NewList(document.NewMap(document.Field{Key: "first", Value: inner}, document.Field{Key: key, Value: inner}))
		checkCopies(t, doc)
		written, _ := doc.YAML()
		var read yaml.Node
		readErr := yaml.Unmarshal(written, &read)
		again, err := yaml.Dump(&read, yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
		if err := errors.Join(readErr, err); err != nil || !bytes.Equal(again, written) {
			t.Fatalf("%v:\n%s\nthe encoder writes:\n%s", err, written, again)
		}
	})
}

func TestOtherReadersSeeTheSameText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := anyText().Draw(t, "text")
		doc := document.NewMap(document.Field{Key: text, Value: document.NewString(text)})
		yamlCopy, err := doc.YAML()
		if err != nil {
			t.Fatal(err)
		}
		var fromJSON map[string]any
		if err := json.Unmarshal(doc.JSON(), &fromJSON); err != nil || fromJSON[text] != text {
			t.Errorf("encoding/json read %q: %v", fromJSON, err)
		}
		var fromYAML map[any]any
		if err := yaml.NewDecoder(bytes.NewReader(yamlCopy)).Decode(&fromYAML); err != nil || fromYAML[text] != text {
			t.Errorf("a YAML 1.2 reader read %q: %v", fromYAML, err)
		}
	})
}
