package review

import (
	"cmp"
	"slices"

	"clusterform/internal/config"
)

// show returns a known value as it is, and the expression of an unknown one.
func (c *Cluster) show(path, value string) string {
	for _, unknown := range c.Unknown {
		if unknown.Path != "" && within(path, unknown.Path) {
			return unknown.Value
		}
	}
	return value
}

// shownName is empty for a bare config that has not been given a name.
func (c *Cluster) shownName() string { return cmp.Or(c.Name, c.shownProperty("ClusterName")) }

func (c *Cluster) shownRegion() string {
	return cmp.Or(c.Region, c.shownProperty("Region"), c.unknowns.Show(c.written.Get("Region").Scalar()))
}

// asShown returns the config for the update rules, which compare its Source. So two unknown values are the same if
// their expressions are, whatever their stand-ins.
func (c *Cluster) asShown() *config.Cluster {
	shown := c.decoded.WithSource(c.Shown)
	// The rules look these up by the names in the Source.
	shown.LoginNodes.Pools = slices.Clone(shown.LoginNodes.Pools)
	for i, pool := range shown.LoginNodes.Pools {
		shown.LoginNodes.Pools[i].Name = c.show(pool.Path("Name"), pool.Name)
	}
	return shown
}
