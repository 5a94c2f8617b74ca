package review

import (
	"errors"
	"fmt"
	"slices"
)

// pairUp matches the clusters of two files as CloudFormation does, by logical id. A bare config matches the only
// cluster of a template, and a resource that adopts a cluster matches the one that had it.
func pairUp(old, requested *File, oldOptions, options Options) (all []*transition, err error) {
	wanted := options.Resource
	if old.Template != nil && requested.Template != nil {
		// The resource may be in only one of them.
		oldOptions.Resource, options.Resource = "", ""
	}
	before, oldErr := old.read(oldOptions)
	after, newErr := requested.read(options)
	for _, err := range []error{oldErr, newErr} {
		if err != nil && (!errors.As(err, new(noCluster)) || len(before)+len(after) == 0 || old.Template == nil || requested.Template == nil) {
			return nil, err
		}
	}
	if old.Template == nil || requested.Template == nil {
		all := []*transition{{options: options}}
		if all[0].old, err = Only(before); err == nil {
			all[0].new, err = Only(after)
		}
		return all, err
	}
	for _, c := range after {
		i := slices.IndexFunc(before, func(former *Cluster) bool { return former.LogicalID == c.LogicalID })
		if i < 0 {
			i = slices.IndexFunc(before, func(former *Cluster) bool { return former.shownName() == c.shownName() })
		}
		t := &transition{new: c, options: options}
		if i >= 0 {
			t.old = before[i]
			before = slices.Delete(before, i, i+1)
		}
		all = append(all, t)
	}
	for _, c := range before {
		all = append(all, &transition{old: c, options: options})
	}
	if wanted == "" {
		return all, nil
	}
	if all = slices.DeleteFunc(all, func(t *transition) bool { return t.subject().LogicalID != wanted }); len(all) == 0 {
		return nil, fmt.Errorf("%w: neither template creates a cluster %s", ErrChoice, wanted)
	}
	return all, nil
}
