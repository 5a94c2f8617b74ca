package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// verdict is one side's answer to a request.
type verdict struct {
	accepted bool
	message  string
	findings []finding
	// fields are those that the official release blames for a refused update.
	fields []string
}

type finding struct{ Level, Type, Message string }

// compare lists the differences in the first step that has any. Until then both sides take the same steps.
func compare(reference, candidate []outcome) []string {
	for i := range min(len(reference), len(candidate)) {
		if found := compareStep(reference[i], candidate[i]); len(found) > 0 {
			for j := range found {
				found[j] = reference[i].step + ": " + found[j]
			}
			return found
		}
	}
	return nil
}

func compareStep(theirs, ours outcome) []string {
	switch {
	case theirs.accepted && !ours.accepted:
		return []string{"only Clusterform refuses: " + oneLine(ours.message)}
	case ours.accepted && !theirs.accepted:
		return []string{"only the official release refuses: " + oneLine(theirs.message)}
	}
	found := compareFindings(theirs.verdict, ours.verdict)
	for _, field := range theirs.fields {
		if name, _, _ := strings.Cut(field, "["); !strings.Contains(ours.message, name) {
			found = append(found, fmt.Sprintf("the refusal does not name %s: %s", name, oneLine(ours.message)))
		}
	}
	return append(found, theirs.cluster.differences(ours.cluster)...)
}

// compareFindings compares the validators behind a refusal's errors, or behind an acceptance's warnings.
func compareFindings(theirs, ours verdict) []string {
	level := "ERROR"
	if theirs.accepted {
		level = "WARNING"
	}
	other := func(f finding) bool { return f.Level != level }
	want, got := slices.DeleteFunc(slices.Clone(theirs.findings), other), slices.DeleteFunc(slices.Clone(ours.findings), other)
	if len(want) == 0 && !theirs.accepted {
		// The official release stopped before its validators could speak.
		return nil
	}
	among := func(findings []finding, f finding) bool {
		return slices.ContainsFunc(findings, func(each finding) bool { return each.Type == f.Type })
	}
	var found []string
	for _, f := range want {
		// Where two of its validators pass on the same message from AWS, either will do.
		if !slices.ContainsFunc(want, func(twin finding) bool { return twin.Message == f.Message && among(got, twin) }) {
			found = append(found, fmt.Sprintf("no %s from %s: %s", level, f.Type, oneLine(f.Message)))
		}
	}
	for _, f := range got {
		if !among(want, f) {
			found = append(found, fmt.Sprintf("an unexpected %s from %s: %s", level, f.Type, oneLine(cmp.Or(f.Message, ours.message))))
		}
	}
	return found
}

func oneLine(text string) string {
	return fmt.Sprintf("%.500s", strings.Join(strings.Fields(text), " "))
}
