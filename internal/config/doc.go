// Package config declares ParallelCluster's cluster configuration for Slurm, and decodes documents into it.
//
// Each field is declared once, by its Go type and its tags. Decoding, type restoration, the implied values,
// the update check and the JSON Schema all read that declaration.
//
//	key:"SubnetId"        the key in the document, where it is not the field's name
//	required:"true"       the key must be given whenever its section is
//	default:"10"          the value of an absent key
//	oneof:"a b"           the allowed values
//	format:"subnet"       a pattern from formats.go
//	min:"1" max:"5"       the bounds of a number, or of the length of a text or list
//	by:"Name"             the key that identifies the items of a list of sections
//	update:"rule"         the field's Rule. Without it, a field has the rule of its section
//	update:"rule K=rule"  a section's rule, then those of its field K or, with *, of all its fields
//	replaces:"true"       a new value replaces the head node or the managed storage that the field is part of
//	without:"K"           a field of a shared section that does not exist in this place
//	implied:"true"        the implied values show this field even when its section, or the section itself, is absent
//	hidden:"true"         the value is never shown
//	flag:"true"           a text field that also takes true and false
//	system:"true"         the allowed values are the release's operating systems
//	since:"3.15.0"        the release that added the key
//	until:"3.16.0"        the release that removed it
//
// The structs hold the fields of every release, and one that a config's release lacks stays zero. The bounds, defaults
// and rules that differ between releases are in releases.go.
//
// A blank field is a key that only the API builder supports. The rules that span fields are in constraints.go, and
// the defaults that depend on other fields in defaults.go.
//
// A section is a pointer only where its presence switches a feature on. Any other section holds its defaults
// when it is absent, and Section tells what the user gave.
package config
