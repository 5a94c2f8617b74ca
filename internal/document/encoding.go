package document

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// toUTF8 decodes a file and drops its byte order mark. The decoders of x/text would replace a broken character
// silently, which would change the config.
func toUTF8(data []byte) ([]byte, error) {
	if width, order := wideEncoding(data); width != 0 {
		var err error
		if data, err = decodeWide(data, width, order); err != nil {
			return nil, err
		}
	}
	data = bytes.TrimLeft(data, byteOrderMark)
	if utf8.Valid(data) {
		return data, nil
	}
	for offset := 0; ; {
		char, size := utf8.DecodeRune(data[offset:])
		if char == utf8.RuneError && size == 1 {
			return nil, errorAt(positionAfter(data[:offset]), notUTF8)
		}
		offset += size
	}
}

const notUTF8 = "the text is not valid UTF-8; it may be Latin-1 or Windows-1252, so save it as UTF-8"

// wideEncoding tells UTF-16 and UTF-32 by their byte order mark, or by the zeros around a first ASCII character.
func wideEncoding(data []byte) (width int, order binary.ByteOrder) {
	for _, width := range []int{4, 2} {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			if len(data) < width {
				continue
			}
			if first := codeUnit(data, width, order); first == '\uFEFF' || first > 0 && first <= unicode.MaxASCII {
				return width, order
			}
		}
	}
	return 0, nil
}

func codeUnit(data []byte, width int, order binary.ByteOrder) rune {
	if width == 2 {
		return rune(order.Uint16(data))
	}
	return rune(min(order.Uint32(data), unicode.MaxRune+1))
}

func decodeWide(data []byte, width int, order binary.ByteOrder) ([]byte, error) {
	text := make([]byte, 0, len(data)/width)
	for len(data) >= width {
		char, size := codeUnit(data, width, order), width
		if width == 2 && len(data) >= 4 {
			if pair := utf16.DecodeRune(char, codeUnit(data[2:], width, order)); pair != utf8.RuneError {
				char, size = pair, 4
			}
		}
		if !utf8.ValidRune(char) {
			break
		}
		text, data = utf8.AppendRune(text, char), data[size:]
	}
	if len(data) > 0 {
		return nil, errorAt(positionAfter(text), "the text starts as UTF-%d but breaks off here; save it as UTF-8", width*8)
	}
	return text, nil
}

// positionAfter returns the place of the character that follows the text.
func positionAfter(text []byte) Position {
	return Position{Line: 1, Column: 1}.after(strings.TrimLeft(string(text), byteOrderMark))
}

// after returns the place that is reached by passing over the text. A line ends with LF, CRLF or CR.
func (p Position) after(text string) Position {
	for i, char := range text {
		p.Column++
		if char == '\n' || char == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			p = Position{Line: p.Line + 1, Column: 1}
		}
	}
	return p
}
