package validate

import (
	"regexp"
	"slices"
	"strings"

	"clusterform/internal/config"
)

// Skip is a validator that did not run, or not in full, because only a deployment knows the value at a path.
type Skip struct{ Validator, Path string }

// Skipped lists what Offline, or with online All, leaves out because of Input.Unknown.
func Skipped(in Input, online bool) (skips []Skip) {
	unknown := in.unknowns()
	for _, v := range in.unsuppressed() {
		if v.offline == nil && !online {
			continue
		}
		for _, value := range unknown.readBy(v, online && v.online != nil) {
			skips = append(skips, Skip{v.name, value.path})
		}
	}
	return skips
}

// unknownValue is a value, list or section that only a deployment knows.
type unknownValue struct {
	path string
	// fields holds the keys that lead to it and to each field in it, as in .Scheduling.SlurmQueues.Name.
	fields []string
	// item says that it is one item of a list, whose length is then known.
	item bool
}

type unknownValues []unknownValue

var listIndex = regexp.MustCompile(`\[\d+\]`)

func (in Input) unknowns() (all unknownValues) {
	for _, path := range in.Unknown {
		keys, field := listIndex.ReplaceAllString(path, ""), config.SchemaOf(in.Config.Release)
		for key := range strings.SplitSeq(keys, ".") {
			field = field.Child(key)
		}
		all = append(all, unknownValue{path, fieldsBelow("."+keys+".", field), strings.HasSuffix(path, "]")})
	}
	return all
}

func fieldsBelow(keys string, field *config.Field) []string {
	all := []string{keys}
	if field != nil {
		for _, inner := range field.Fields {
			all = append(all, fieldsBelow(keys+inner.Key+".", inner)...)
		}
	}
	return all
}

// readBy returns the values that a validator's offline part reads, or with online either part.
func (all unknownValues) readBy(v validator, online bool) unknownValues {
	if len(all) == 0 {
		return nil
	}
	reads := v.reads
	if !online {
		reads, _, _ = strings.Cut(reads, "|")
	}
	return slices.DeleteFunc(slices.Clone(all), func(value unknownValue) bool {
		return !slices.ContainsFunc(strings.Fields(reads), value.isAt)
	})
}

// isAt reports whether the value is, holds or lies in a field that a word of validator.reads names.
func (u unknownValue) isAt(word string) bool {
	keys, onlyLength := strings.CutSuffix(word, "#")
	keys = "." + keys + "."
	if !onlyLength {
		return slices.ContainsFunc(u.fields, func(field string) bool { return strings.Contains(field, keys) })
	}
	fields := u.fields
	if u.item {
		fields = fields[1:]
	}
	return slices.ContainsFunc(fields, func(field string) bool { return strings.HasSuffix(field, keys) })
}

// independent drops the results of a validator's offline part that may come from a stand-in.
func (all unknownValues) independent(v validator, results []result) []result {
	read := all.readBy(v, false)
	return slices.DeleteFunc(results, func(r result) bool {
		holds := func(value unknownValue) bool {
			return strings.HasPrefix(r.Path+".", value.path+".") || strings.HasPrefix(r.Path, value.path+"[")
		}
		decides := func(value unknownValue) bool {
			return strings.HasPrefix(v.reads, acrossItems) || !inOtherItem(r.Path, value.path)
		}
		return slices.ContainsFunc(all, holds) || !strings.HasPrefix(v.reads, eachAlone) && slices.ContainsFunc(read, decides)
	})
}

// inOtherItem reports whether two paths part at different items of one list.
func inOtherItem(a, b string) bool {
	i := 0
	for i < min(len(a), len(b)) && a[i] == b[i] {
		i++
	}
	return strings.LastIndexByte(a[:i], '[') > strings.LastIndexByte(a[:i], ']')
}
