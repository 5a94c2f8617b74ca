package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"clusterform/internal/check/validate"
)

// place is a point in a file. Line and Column are 0 for the file as a whole.
type place struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// location has the form that editors and CI systems link to.
func (p place) location() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// level is a validate.Level that JSON shows by name.
type level validate.Level

func (l level) MarshalJSON() ([]byte, error) { return json.Marshal(validate.Level(l).String()) }

func (l level) styled() styled {
	styles := map[validate.Level]style{validate.Error: red, validate.Warning: yellow, validate.Info: faint}
	return styles[validate.Level(l)].of(strings.ToLower(validate.Level(l).String()))
}

// accountCheck finds that something which the compiler needs does not exist.
const accountCheck = "Account"

// finding is something to say about a place in a file.
type finding struct {
	place
	Level level `json:"level"`
	// Check is Syntax, Schema, Compiler, Account or a validator's name.
	Check   string `json:"validator"`
	Path    string `json:"path"`
	Message string `json:"message"`
}

// findings are an error where they keep a command from going on.
type findings []finding

func (f findings) Error() string { return count(len(f), "finding") }

func (f findings) reach(lowest validate.Level) bool {
	return slices.ContainsFunc(f, func(found finding) bool { return found.Level >= level(lowest) })
}

func (f findings) print(p *printer) {
	for _, found := range f {
		text := found.Message
		if found.Path != "" {
			text = found.Path + ": " + text
		}
		p.line("%s: %s: %s %s", bold.of(found.location()), found.Level.styled(), text, faint.of("["+found.Check+"]"))
	}
}
