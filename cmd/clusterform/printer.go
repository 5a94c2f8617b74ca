package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"
	"sigs.k8s.io/yaml"
)

// style is an ANSI text attribute.
type style int

const (
	bold   style = 1
	faint  style = 2
	red    style = 31
	green  style = 32
	yellow style = 33
)

// styled is an argument of printer.line that stands out on a terminal.
type styled struct {
	style style
	text  string
}

func (s style) of(text string) styled { return styled{s, text} }

// printer writes to one stream, and keeps its first error.
type printer struct {
	file  *os.File
	color bool
	err   error
}

func newPrinter(file *os.File) *printer {
	return &printer{file: file, color: isTerminal(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (p *printer) write(data []byte) {
	if p.err == nil {
		_, p.err = p.file.Write(data)
	}
}

// line writes a line. Its arguments may come from a file or from AWS, so they cannot send commands to the terminal.
func (p *printer) line(format string, args ...any) {
	shown := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case styled:
			if shown[i] = harmless(arg.text); p.color {
				shown[i] = fmt.Sprintf("\x1b[%dm%s\x1b[0m", arg.style, shown[i])
			}
		case string, error:
			shown[i] = harmless(fmt.Sprint(arg))
		default:
			shown[i] = arg
		}
	}
	p.write(fmt.Appendf(nil, format+"\n", shown...))
}

func harmless(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsControl(char) && char != '\n' && char != '\t' {
			return unicode.ReplacementChar
		}
		return char
	}, text)
}

// indented writes each line of a text after a margin.
func (p *printer) indented(margin int, text string) {
	for line := range strings.Lines(text) {
		p.line("%s%s", strings.Repeat(" ", margin), strings.TrimRight(line, "\r\n"))
	}
}

// table aligns the cells of rows in columns.
func (p *printer) table(rows [][]string) {
	var text bytes.Buffer
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, harmless(strings.Join(row, "\t")))
	}
	_ = columns.Flush() // A buffer takes every write.
	p.write(text.Bytes())
}

func (p *printer) json(value any) {
	encoder := json.NewEncoder(p.file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if p.err == nil {
		p.err = encoder.Encode(value)
	}
}

// yaml writes what json does, with the keys sorted, as the AWS CLI has them.
func (p *printer) yaml(value any) {
	text, err := json.Marshal(value)
	if err == nil {
		text, err = yaml.JSONToYAML(notYAML.ReplaceAllFunc(text, func(char []byte) []byte {
			return fmt.Appendf(nil, `\u%04x`, []rune(string(char))[0])
		}))
	}
	p.err = cmp.Or(p.err, err)
	p.write(text)
}

// notYAML matches the characters that JSON may hold unescaped and YAML may not.
var notYAML = regexp.MustCompile(`[\x7f-\x9f\x{fffe}\x{ffff}]`)

// count words a number of things, as in "1 change" and "2 changes".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
