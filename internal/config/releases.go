package config

import (
	"fmt"
	"reflect"
	"slices"

	"clusterform/internal/release"
)

// overrides replaces tags of the field at a path, in some releases. Of two for the same tag, the later one holds.
var overrides = []struct {
	releases release.Span
	path     string
	tags     reflect.StructTag
}{
	{release.Since("3.15.0"), "HeadNode.LocalStorage", `update:"unsupported"`},
	{release.Since("3.15.0"), "HeadNode.LocalStorage.RootVolume", `update:"unsupported"`},
	{release.Since("3.15.0"), "Tags", `update:"supported Key=unsupported"`},
	{release.Since("3.15.0"), "DevSettings.AmiSearchFilters.Tags.Value", `update:"supported"`},
	{release.Since("3.15.0"), "DevSettings.Cookbook", `update:"ignored ChefCookbook=unsupported ExtraChefAttributes=chef-attributes"`},
	{release.Since("3.15.1"), "Tags", `update:"unless-isolated Key=unsupported"`},
	{release.Since("3.15.1"), "DevSettings.AmiSearchFilters.Tags.Value", `update:"unless-isolated"`},
	{release.Since("3.16.0"), "SharedStorage.FsxLustreSettings.AutomaticBackupRetentionDays", `max:"90"`},
}

// tagsOf returns the tags that the field at a path has in a release. A look-up finds the first tag of a name.
func tagsOf(r *release.Release, path string, declared reflect.StructTag) reflect.StructTag {
	for _, override := range overrides {
		if override.path == path && r.Has(override.releases) {
			declared = override.tags + " " + declared
		}
	}
	return declared
}

// has reports whether a key is in this section in its release, for either builder.
func (f *Field) has(key string) bool {
	field := f.Child(key)
	return field != nil && (field.batch || slices.Contains(f.Fields, field))
}

// batchAdvice says, for the Scheduling section, why Scheduler cannot be awsbatch.
func (f *Field) batchAdvice() string {
	hasBatch := func(scheduling *Field) bool { return scheduling.has("AwsBatchQueues") }
	if hasBatch(f) {
		return "the built-in builder makes Slurm clusters only; for awsbatch, set ApiUrl to your own ParallelCluster API"
	}
	return "must be slurm, not awsbatch: " + f.otherRelease(hasBatch) + "; use Slurm, or set ApiUrl to an API of an earlier release"
}

// in returns the same field in another release, or nil if that one lacks it.
func (f *Field) in(r *release.Release) *Field {
	if f.parent == nil {
		return SchemaOf(r)
	}
	if section := f.parent.in(r); section != nil {
		return find(section.Fields, f.Key)
	}
	return nil
}

// otherRelease names the release that added or removed what the field's own release does not take.
// It is "" if no release takes it.
func (f *Field) otherRelease(takes func(*Field) bool) string {
	all := release.All()
	own := slices.Index(all, f.release)
	accepts := func(r *release.Release) bool {
		field := f.in(r)
		return field != nil && takes(field)
	}
	if later := slices.IndexFunc(all[own:], accepts); later > 0 {
		return fmt.Sprintf("ParallelCluster %s added it, and this config is read as %s", all[own+later], f.release)
	}
	for i, r := range slices.Backward(all[:own]) {
		if accepts(r) {
			return fmt.Sprintf("ParallelCluster %s removed it, and this config is read as %s", all[i+1], f.release)
		}
	}
	return ""
}
