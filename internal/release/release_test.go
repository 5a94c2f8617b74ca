package release_test

import (
	"slices"
	"strings"
	"testing"

	"clusterform/internal/release"
)

func TestNoReleaseIsDroppedAndTheDefaultStays(t *testing.T) {
	offered := []string{"3.14.0", "3.14.1", "3.14.2", "3.15.0", "3.15.1", "3.16.0", "3.16.1"}
	for _, version := range offered {
		if r, err := release.Find(version); err != nil || r.Version != version {
			t.Errorf("Find(%s) = %v, %v", version, r, err)
		}
	}
	all := release.All()
	for i, r := range all[1:] {
		if !all[i].Before(r) || r.Before(all[i]) || r.Before(r) {
			t.Errorf("%s is listed before %s", all[i], r)
		}
	}
	if release.Default().Version != "3.14.2" || release.Newest() != all[len(all)-1] {
		t.Errorf("the default is %s, and the newest %s", release.Default(), release.Newest())
	}
}

func TestFindListsTheBuiltInReleases(t *testing.T) {
	for _, version := range []string{"", "3.14", "3.14.9", "3.15.0b1", "latest"} {
		if r, err := release.Find(version); r != nil || err == nil || !strings.Contains(err.Error(), "3.14.0, 3.14.1") {
			t.Errorf("Find(%q) = %v, %v", version, r, err)
		}
	}
}

func TestNearest(t *testing.T) {
	for version, want := range map[string]string{
		"3.9.3": "3.14.0", "3.14.10": "3.14.2", "3.15.0b1": "3.15.0", "3.15": "3.15.0", "4.0.0": release.Newest().Version,
	} {
		if got := release.Nearest(version).Version; got != want {
			t.Errorf("Nearest(%s) = %s, want %s", version, got, want)
		}
	}
}

func TestASpanHoldsItsStartAndNotItsEnd(t *testing.T) {
	members := func(span release.Span) (versions []string) {
		for _, r := range release.All() {
			if r.Has(span) {
				versions = append(versions, r.Version)
			}
		}
		return versions
	}
	if got := members(release.Span{Since: "3.14.2", Until: "3.15.1"}); !slices.Equal(got, []string{"3.14.2", "3.15.0"}) {
		t.Errorf("from 3.14.2 until 3.15.1: %v", got)
	}
	halves := slices.Concat(members(release.Until("3.15.0")), members(release.Since("3.15.0")))
	if !slices.Equal(halves, release.Versions()) || !slices.Equal(members(release.Span{}), halves) {
		t.Errorf("until and since 3.15.0: %v", halves)
	}
}
