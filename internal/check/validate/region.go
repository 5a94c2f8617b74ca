package validate

import (
	"slices"
	"strings"

	"clusterform/internal/config"
)

// releasedRegions is where the release was published.
const releasedRegions = `af-south-1 ap-east-1 ap-northeast-1 ap-northeast-2 ap-south-1 ap-southeast-1 ap-southeast-2
	ap-southeast-3 ap-southeast-5 ap-southeast-7 ca-central-1 cn-north-1 cn-northwest-1 eu-central-1 eu-north-1 eu-south-1
	eu-west-1 eu-west-2 eu-west-3 il-central-1 me-south-1 sa-east-1 us-east-1 us-east-2 us-gov-east-1 us-gov-west-1
	us-iso-east-1 us-iso-west-1 us-isob-east-1 us-west-1 us-west-2`

func knownRegion(c *check) {
	if c.Region != "" && !slices.Contains(strings.Fields(releasedRegions), c.Region) {
		c.fail("Region", "ParallelCluster %s was not released in %s: choose another region or, if AWS has added this one since, suppress this validator",
			config.Version, c.Region)
	}
}

func storageInRegion(c *check) {
	absentFrom := map[string]string{config.FileCache: "us-iso", config.FSxOpenZFS: "us-iso", config.FSxONTAP: "us-iso-w"}
	for _, storage := range c.Config.SharedStorage {
		if prefix, ok := absentFrom[storage.StorageType]; ok && strings.HasPrefix(c.Region, prefix) {
			c.fail(storage.Path("StorageType"), "%s has no %s: use another kind of storage", c.Region, storage.StorageType)
		}
	}
}
