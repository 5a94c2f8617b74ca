package randomconfig

import (
	"slices"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/release"
)

// UpdateFor returns the config of a seed, and that config with a few random changes, which an update may well refuse.
func UpdateFor(r *release.Release, seed uint64) (deployed, requested *document.Node) {
	m := newMixer(r, seed)
	deployed = m.cluster()
	requested = deployed
	m.density = 1.6
	for changes := pick(m, 1, 1, 2, 3); changes > 0; {
		changed := requested.Clone()
		m.graft(config.SchemaOf(r), changed, m.cluster())
		if _, err := config.DecodeFor(r, changed); err == nil && !changed.Equal(requested) && !changed.Equal(deployed) {
			requested = changed
			changes--
		}
	}
	return deployed, requested
}

// graft makes one random place in a section as it is in a donor: it replaces, adds or removes what is there.
func (m *mixer) graft(declared *config.Field, section, donor *document.Node) {
	var choices []*config.Field
	for _, field := range declared.Fields {
		if field.Key == declared.By || field.Key == "Region" || section.Get(field.Key) == nil && donor.Get(field.Key) == nil {
			continue
		}
		// Most of a config is in its queues, so the way to them is more likely.
		weight := map[string]int{"Scheduling": 10, "SlurmQueues": 5, "ComputeResources": 5, "SharedStorage": 3, "LoginNodes": 3}[field.Key]
		choices = append(choices, slices.Repeat([]*config.Field{field}, max(weight, 1))...)
	}
	if len(choices) == 0 {
		return
	}
	field := pick(m, choices...)
	own, theirs := section.Get(field.Key), donor.Get(field.Key)
	// A Proxy changes whole, since the official release crashes on an empty one.
	switch descend := own != nil && field.Kind == config.KindSection && m.random.IntN(8) > 0 && field.Key != "Proxy"; {
	case descend && field.List:
		m.graftItem(field, own, theirs.Elements())
	case descend:
		m.graft(field, own, theirs)
	case field.Key == "MountDir" && (own.Scalar() == "/home" || theirs.Scalar() == "/home"):
		// Clusterform refuses this move on purpose, and the official release does not: see docs/update-rules.md.
	case theirs == nil:
		section.Delete(field.Key)
	default:
		section.Set(field.Key, theirs)
	}
}

func (m *mixer) graftItem(declared *config.Field, list *document.Node, donors []*document.Node) {
	i := m.random.IntN(len(list.Items))
	if len(donors) == 0 || m.random.IntN(8) == 0 {
		if len(list.Items) > 1 {
			list.Items = slices.Delete(list.Items, i, i+1)
		}
		return
	}
	donor := pick(m, donors...)
	namesake := slices.IndexFunc(list.Items, func(item *document.Node) bool { return item.Get(declared.By).Equal(donor.Get(declared.By)) })
	switch {
	case namesake >= 0:
		m.graft(declared, list.Items[namesake], donor)
	case declared.Key == "SharedStorage" || m.random.IntN(6) == 0:
		list.Items = append(list.Items, donor)
	default:
		m.graft(declared, list.Items[i], donor)
	}
}
