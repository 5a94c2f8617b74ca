package document

import "slices"

// keyIndex finds keys in a growing list of fields. It builds a table only for a map so large that searching would
// take quadratic time.
type keyIndex struct{ table map[string]int }

// find returns the index of the key, or -1. The fields' keys are distinct, and fields are only ever appended.
func (k *keyIndex) find(fields []Field, key string) int {
	const searchable = 32
	if len(fields) <= searchable {
		return slices.IndexFunc(fields, func(field Field) bool { return field.Key == key })
	}
	if k.table == nil {
		k.table = map[string]int{}
	}
	for i := len(k.table); i < len(fields); i++ {
		k.table[fields[i].Key] = i
	}
	if i, found := k.table[key]; found {
		return i
	}
	return -1
}
