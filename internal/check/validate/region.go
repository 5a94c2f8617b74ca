package validate

import (
	"slices"
	"strings"

	"clusterform/internal/config"
)

func knownRegion(c *check) {
	if c.Region != "" && !slices.Contains(c.Config.Release.Regions, c.Region) {
		c.fail("Region", "ParallelCluster %s was not released in %s: choose another region or, if AWS has added this one since, suppress this validator",
			c.Config.Release, c.Region)
	}
}

func storageInRegion(c *check) {
	absentFrom := map[string]string{config.FileCache: "us-iso", config.FSxOpenZFS: "us-iso", config.FSxONTAP: "us-iso-w"}
	for _, storage := range c.Config.SharedStorage {
		if prefix, ok := absentFrom[storage.StorageType]; ok && strings.HasPrefix(c.Region, prefix) {
			c.fail(storage.Path("StorageType"), "%s does not support %s: use another kind of storage", c.Region, storage.StorageType)
		}
	}
}
