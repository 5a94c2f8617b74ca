package update

import (
	"slices"
	"strings"

	"clusterform/internal/document"
)

// updatableAttributes are the Chef attributes that the head node applies in an update.
const updatableAttributes = "cluster.slurm.reconfigure_timeout cluster.cluster_readiness_check_enabled cluster.cluster_readiness_check_ignore_failure"

func chefAttributes(d difference, change *Change) {
	fixed := slices.DeleteFunc(changedAttributes("", parseAttributes(d.old), parseAttributes(d.new)), func(path string) bool {
		return slices.Contains(strings.Fields(updatableAttributes), path)
	})
	if len(fixed) > 0 {
		change.refuse("the Chef attribute " + strings.Join(fixed, " and ") + " cannot change in an existing cluster")
	}
}

// parseAttributes takes text that is no JSON object for an empty one. A validator reports it.
func parseAttributes(text *document.Node) *document.Node {
	if attributes, err := document.ParseStored([]byte(text.Scalar())); err == nil && attributes != nil && attributes.Kind == document.Map {
		return attributes
	}
	return document.NewMap()
}

// changedAttributes returns the dotted paths of the innermost values that differ.
func changedAttributes(path string, deployed, requested *document.Node) (paths []string) {
	isMap := func(node *document.Node) bool { return node != nil && node.Kind == document.Map }
	before, after := unlessEmpty(deployed), unlessEmpty(requested)
	switch {
	case deployed != nil && requested != nil && deployed.Equal(requested):
		return nil
	case isMap(deployed) && isMap(requested), deployed == nil && after != nil, requested == nil && before != nil:
	default:
		return []string{strings.TrimPrefix(path, ".")}
	}
	var keys []string
	for _, node := range []*document.Node{before, after} {
		if node != nil {
			for _, entry := range node.Fields {
				keys = append(keys, entry.Key)
			}
		}
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		paths = append(paths, changedAttributes(path+"."+key, deployed.Get(key), requested.Get(key))...)
	}
	return paths
}
