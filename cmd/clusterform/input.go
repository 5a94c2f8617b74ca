package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"clusterform/internal/builder/builtin"
	"clusterform/internal/check/lookup"
	"clusterform/internal/check/validate"
	"clusterform/internal/config"
	"clusterform/internal/document"
)

const (
	standardInput = "-"
	// largestFile is the largest document in its widest encoding, with a byte order mark.
	largestFile = 4*document.MaxSize + 4
)

// file is a document, and the name by which messages point into it.
type file struct {
	name string
	doc  *document.Node
}

// readFile returns findings if the file is not a map in JSON or YAML.
func readFile(ctx context.Context, path string) (*file, error) {
	f := &file{name: path}
	if path == standardInput {
		f.name = "<stdin>"
	}
	data, err := interruptibly(ctx, func() ([]byte, error) { return readBounded(path) })
	if err != nil {
		return nil, misuse("%w", err)
	}
	if len(data) > largestFile {
		return nil, f.malformed(document.Position{}, "the file is larger than the limit of 1 MB")
	}
	parse := document.Parse
	if strings.EqualFold(filepath.Ext(path), ".json") {
		parse = document.ParseJSONFile
	}
	var fault *document.Error
	if f.doc, err = parse(data); errors.As(err, &fault) {
		return nil, f.malformed(fault.Position, fault.Message)
	}
	if f.doc.Kind != document.Map {
		return nil, f.malformed(f.doc.Position, "expected a map of keys and values, but the file holds "+f.doc.Kind.String())
	}
	return f, nil
}

func readBounded(path string) ([]byte, error) {
	source := os.Stdin
	if path != standardInput {
		var err error
		if source, err = os.Open(path); err != nil {
			return nil, err
		}
		defer source.Close()
	}
	return io.ReadAll(io.LimitReader(source, largestFile+1))
}

// interruptibly gives up on a read when the context ends. A read from a pipe or a terminal cannot be cancelled.
func interruptibly[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// readConfig returns findings if the file does not fit the schema.
func readConfig(ctx context.Context, path string) (*file, *config.Cluster, error) {
	f, err := readFile(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	cluster, err := config.Decode(f.doc)
	return f, cluster, f.locate(err)
}

func (f *file) malformed(at document.Position, message string) findings {
	return findings{{place: f.at(at), Level: level(validate.Error), Check: "Syntax", Message: message}}
}

// locate turns what the schema or the compiler refuses, and what the account lacks, into findings in this file. Any other
// error stays as it is.
func (f *file) locate(err error) error {
	if errors.Is(err, builtin.ErrCompile) {
		return f.refusals("Compiler", strings.TrimPrefix(err.Error(), builtin.ErrCompile.Error()+": "))
	}
	if errors.Is(err, lookup.ErrMissing) {
		return f.refusals(accountCheck, err.Error())
	}
	var problems config.Problems
	if !errors.As(err, &problems) {
		return err
	}
	var found findings
	for _, problem := range problems {
		found = append(found, finding{f.at(problem.Position), level(validate.Error), "Schema", problem.Path, problem.Message})
	}
	return found
}

// refusals takes one a line. Each starts with a path, if a field is to blame.
func (f *file) refusals(check, text string) (found findings) {
	for line := range strings.SplitSeq(text, "\n") {
		path, message, hasPath := strings.Cut(line, ": ")
		if !hasPath || strings.Contains(path, " ") {
			path, message = "", line
		}
		found = append(found, finding{f.placeOf(path), level(validate.Error), check, path, message})
	}
	return found
}

// findings places what the validators found in this file.
func (f *file) findings(results []validate.Finding) findings {
	found := findings{}
	for _, result := range results {
		found = append(found, finding{f.placeOf(result.Path), level(result.Level), result.Validator, result.Path, result.Message})
	}
	return found
}

func (f *file) at(position document.Position) place {
	return place{File: f.name, Line: position.Line, Column: position.Column}
}

func (f *file) placeOf(path string) place { return f.at(config.Locate(f.doc, path)) }
