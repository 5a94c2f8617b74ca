package localcloud

import (
	"maps"
	"slices"

	"clusterform/internal/localcloud/wire"
)

// taggingService is the Resource Groups Tagging API. It knows only load balancers, which pcluster finds with it.
var taggingService = service{protocol: wire.JSON, handlers: map[string]handler{"GetResources": (*Cloud).getResources}}

func (c *Cloud) getResources(call Call) (wire.Fields, error) {
	found := []wire.Fields{}
	if types := call.Input.Texts("ResourceTypeFilters"); len(types) > 0 && !slices.Contains(types, "elasticloadbalancing:loadbalancer") {
		return wire.Fields{"ResourceTagMappingList": found}, nil
	}
	pools := c.loginPools(call.Region, balancerKind)
	for _, arn := range slices.Sorted(maps.Keys(pools)) {
		tags := map[string]string{clusterTag: pools[arn].cluster.Name, poolTag: pools[arn].name}
		excludes := func(filter wire.Fields) bool {
			value, tagged := tags[filter.Text("Key")]
			return !tagged || len(filter.Texts("Values")) > 0 && !slices.Contains(filter.Texts("Values"), value)
		}
		if !slices.ContainsFunc(call.Input.Children("TagFilters"), excludes) {
			found = append(found, wire.Fields{"ResourceARN": arn, "Tags": wire.Pairs(tags, "Key", "Value")})
		}
	}
	return wire.Fields{"ResourceTagMappingList": found}, nil
}
