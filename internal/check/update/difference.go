package update

import (
	"slices"
	"strings"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/release"
)

// difference is a value, a whole section or a list's item that two configs do not share.
type difference struct {
	place
	key string
	// field is nil for a key that no built-in release knows.
	field *config.Field
	// old and new are as they were written, and nil where absent.
	old, new *document.Node
	// item is set if an item of the list under key comes or goes.
	item *pair
}

// place is the section that holds a difference.
type place struct {
	section string
	// siblings is the section's two forms. The other pairs are the list items that it lies in, if any.
	siblings, queue, resource, pool, storage pair
}

// parameter is the path without the name of an item that comes or goes.
func (d difference) parameter() string { return strings.TrimPrefix(d.section+"."+d.key, ".") }

func (d difference) path() string {
	if d.item != nil {
		return d.parameter() + "[" + d.item.name + "]"
	}
	return d.parameter()
}

func (d difference) added() bool { return d.item != nil && d.old == nil }

// Same reports whether two configs of any release mean the same: key order, the order of named items and the
// quotes around a number or a flag do not count.
func Same(deployed, requested *document.Node) bool {
	return len(differences(commonSchema(), deployed, requested, inTurn)) == 0
}

// Differences lists what two configs of any release do not share, without judging it.
func Differences(deployed, requested *document.Node) []Change {
	var changes []Change
	for _, d := range differences(commonSchema(), deployed, requested, inTurn) {
		changes = append(changes, d.change())
	}
	return changes
}

// commonSchema serves a config of any release, where only the fields' types matter and not their update rules.
func commonSchema() *config.Field { return config.SchemaOf(release.Default()) }

func releaseDifferences(deployed, requested *config.Cluster, pairUp pairing) []difference {
	return differences(config.SchemaOf(requested.Release), deployed.Source(), requested.Source(), pairUp)
}

func differences(schema *config.Field, deployed, requested *document.Node, pairUp pairing) []difference {
	w := walker{pairUp: pairUp}
	w.section(schema, place{siblings: pair{old: deployed, new: requested}})
	return w.found
}

type walker struct {
	pairUp pairing
	found  []difference
}

// section compares the keys of a section, either form of which may be absent.
func (w *walker) section(section *config.Field, at place) {
	deployed, requested := at.siblings.old, at.siblings.new
	if requested != nil {
		for _, entry := range requested.Fields {
			w.value(difference{at, entry.Key, section.Child(entry.Key), deployed.Get(entry.Key), entry.Value, nil})
		}
	}
	if deployed != nil {
		for _, entry := range deployed.Fields {
			if requested.Get(entry.Key) == nil {
				w.value(difference{at, entry.Key, section.Child(entry.Key), entry.Value, nil, nil})
			}
		}
	}
}

func (w *walker) value(d difference) {
	switch {
	case keyed(d.field):
		if !d.holds(document.List) && !equal(d.field, d.old, d.new) {
			w.found = append(w.found, d)
		}
		w.list(d)
	case d.field != nil && d.field.Kind == config.KindSection && d.holds(document.Map):
		w.nested(d)
	case !equal(d.field, d.old, d.new):
		w.found = append(w.found, d)
	}
}

// holds reports whether both forms are of the kind, or absent.
func (d difference) holds(kind document.Kind) bool {
	return (d.old == nil || d.old.Kind == kind) && (d.new == nil || d.new.Kind == kind)
}

// nested treats an empty section as an absent one. One that comes or goes is judged as a whole, by its own rule.
func (w *walker) nested(d difference) {
	d.old, d.new = unlessEmpty(d.old), unlessEmpty(d.new)
	switch {
	case d.old == nil && d.new == nil:
	case (d.old == nil || d.new == nil) && d.field.Rule != config.Ignored, d.reshapesAction():
		w.found = append(w.found, d)
	default:
		inner := d.place
		inner.section, inner.siblings = d.path(), pair{old: d.old, new: d.new}
		w.section(d.field, inner)
	}
}

// reshapesAction reports whether a custom action goes from one Script to a Sequence, or back.
func (d difference) reshapesAction() bool {
	return d.field.Child("Sequence") != nil && d.old != nil && d.new != nil &&
		(d.old.Get("Sequence") == nil) != (d.new.Get("Sequence") == nil)
}

func unlessEmpty(section *document.Node) *document.Node {
	if section == nil || len(section.Fields) == 0 {
		return nil
	}
	return section
}

func (w *walker) list(d difference) {
	pairs := w.pairUp(d.field.By, d.old.Elements(), d.new.Elements())
	if d.parameter() == "Tags" {
		pairs = slices.DeleteFunc(pairs, func(tag pair) bool { return tag.name == config.CustomResourceTag })
	}
	for _, item := range pairs {
		d.item, d.old, d.new = &item, item.old, item.new
		d.enter(d.key, item)
		if item.old == nil || item.new == nil {
			w.found = append(w.found, d)
			continue
		}
		inner := d.place
		inner.section, inner.siblings = d.path(), item
		w.section(d.field, inner)
	}
}

func (p *place) enter(list string, item pair) {
	switch list {
	case "SlurmQueues":
		p.queue = item
	case "ComputeResources":
		p.resource = item
	case "Pools":
		p.pool = item
	case "SharedStorage":
		p.storage = item
	}
}
