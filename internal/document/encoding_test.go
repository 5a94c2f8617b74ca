package document_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"clusterform/internal/document"
)

func TestEveryEncodingAndLineEndReadsAlike(t *testing.T) {
	encodings := []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
	}
	for _, text := range []string{"a: é😀\nb: |\n  1\n  2\n", "{\n\t\"a\": \"é😀\",\n\t\"b\": \"1\\n2\\n\"\n}\n"} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			for _, form := range encodings {
				saved, err := form.NewEncoder().String(strings.ReplaceAll(text, "\n", lineEnd))
				if err != nil {
					t.Fatal(err)
				}
				wantJSON(t, parse(t, saved), `{"a":"é😀","b":"1\n2\n"}`)
			}
		}
	}
}

func TestRepeatedByteOrderMark(t *testing.T) {
	wantJSON(t, parse(t, "\uFEFF\uFEFFa: 1"), `{"a":1}`)
}

func TestBrokenEncodings(t *testing.T) {
	checkRefusals(t, document.Parse, []refusal{
		{"Windows-1252", "a: 1\nb: caf\xe9\n", 2, 7, "Windows-1252"},
		{"UTF-16 cut off", "\xff\xfea\x00:", 1, 2, "UTF-16"},
		{"half a surrogate pair", "\xff\xfea\x00\x3d\xd8b\x00", 1, 2, "UTF-16"},
	})
}

func TestAJSONFileIsNeverReadAsYAML(t *testing.T) {
	checkRefusals(t, document.ParseJSONFile, []refusal{
		{"missing value", `{"a": , "b": 1}`, 1, 7, "a value"},
		{"in UTF-16", "\xff\xfe[\x001\x00,\x00]\x00", 1, 4, "trailing comma"},
	})
}
