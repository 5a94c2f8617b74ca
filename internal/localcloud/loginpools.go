package localcloud

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clusterform/internal/localcloud/wire"
)

const poolTag = "parallelcluster:login-nodes-pool"

// loginPool is a network load balancer with one target group.
type loginPool struct {
	cluster *stack
	name    string
	nodes   int
}

func (p loginPool) arn(kind string) string {
	return regionalARN("elasticloadbalancing", p.cluster.region, fmt.Sprintf("%s/%s/%s", kind, p.cluster.Name, p.name))
}

// SetLoginNodes sets how many nodes a cluster's pool has, and adds the pool if the stack has none of that name.
// Otherwise a pool has as many as its Auto Scaling group wants.
func (c *Cloud) SetLoginNodes(nameOrID, pool string, count int) {
	defer c.enter()()
	c.loginNodes = append(c.loginNodes, loginPool{c.formation.mustLookUp(nameOrID), pool, count})
}

// loginPools returns a region's pools by the ARN of their "loadbalancer/net" or their "targetgroup".
func (c *Cloud) loginPools(region, kind string) map[string]loginPool {
	pools := map[string]loginPool{}
	groups := c.formation.live(region, "AWS::AutoScaling::AutoScalingGroup")
	for _, balancer := range c.formation.live(region, "AWS::ElasticLoadBalancingV2::LoadBalancer") {
		pool := loginPool{cluster: balancer.owner.root(), name: balancer.tag(poolTag)}
		for _, group := range groups {
			if properties := wire.Fields(group.Properties); group.owner.root() == pool.cluster && group.tag(poolTag) == pool.name {
				pool.nodes = cmp.Or(properties.Number("DesiredCapacity"), properties.Number("MinSize"))
			}
		}
		pools[pool.arn(kind)] = pool
	}
	for _, pool := range c.loginNodes {
		if pool.cluster.region == region && pool.cluster.status != "DELETE_COMPLETE" {
			pools[pool.arn(kind)] = pool
		}
	}
	return pools
}

func (p placed) tag(key string) string {
	return cmp.Or(wire.Fields(p.Properties).Tags("Tags")[key], p.owner.tags[key])
}

const balancerKind, targetGroupKind = "loadbalancer/net", "targetgroup"

var loadBalancingService = service{
	protocol: wire.Query,
	handlers: map[string]handler{
		"DescribeLoadBalancers": (*Cloud).describeLoadBalancers,
		"DescribeTags":          (*Cloud).describeBalancerTags,
		"DescribeTargetGroups":  (*Cloud).describeTargetGroups,
		"DescribeTargetHealth":  (*Cloud).describeTargetHealth,
	},
}

func (c *Cloud) describeLoadBalancers(call Call) (wire.Fields, error) {
	pools := c.loginPools(call.Region, balancerKind)
	return wire.Fields{"LoadBalancers": each(slices.Sorted(maps.Keys(pools)), func(arn string) wire.Fields {
		name := strings.ToLower(pools[arn].cluster.Name + "-" + pools[arn].name)
		return wire.Fields{
			"LoadBalancerArn": arn, "LoadBalancerName": name, "DNSName": name + ".elb." + call.Region + ".example",
			"Type": "network", "Scheme": "internal", "State": wire.Fields{"Code": "active"},
		}
	})}, nil
}

func (c *Cloud) describeBalancerTags(call Call) (wire.Fields, error) {
	const maxARNs = 20
	pools, arns := c.loginPools(call.Region, balancerKind), call.Input.Texts("ResourceArns")
	if len(arns) > maxARNs {
		return nil, invalid("At most %d resources can be described at once", maxARNs)
	}
	if slices.ContainsFunc(arns, func(arn string) bool { return pools[arn].cluster == nil }) {
		return nil, refuse("LoadBalancerNotFound", "One or more load balancers not found")
	}
	return wire.Fields{"TagDescriptions": each(arns, func(arn string) wire.Fields {
		tags := map[string]string{clusterTag: pools[arn].cluster.Name, poolTag: pools[arn].name}
		return wire.Fields{"ResourceArn": arn, "Tags": wire.Pairs(tags, "Key", "Value")}
	})}, nil
}

func (c *Cloud) describeTargetGroups(call Call) (wire.Fields, error) {
	pool, found := c.loginPools(call.Region, balancerKind)[call.Input.Text("LoadBalancerArn")]
	if !found {
		return nil, refuse("LoadBalancerNotFound", "One or more load balancers not found")
	}
	return wire.Fields{"TargetGroups": []wire.Fields{{"TargetGroupArn": pool.arn(targetGroupKind)}}}, nil
}

func (c *Cloud) describeTargetHealth(call Call) (wire.Fields, error) {
	pool, found := c.loginPools(call.Region, targetGroupKind)[call.Input.Text("TargetGroupArn")]
	if !found {
		return nil, refuse("TargetGroupNotFound", "One or more target groups not found")
	}
	targets := make([]wire.Fields, pool.nodes)
	for i := range targets {
		targets[i] = wire.Fields{"Target": wire.Fields{"Id": fmt.Sprintf("i-1%016x", i)}, "TargetHealth": wire.Fields{"State": "healthy"}}
	}
	return wire.Fields{"TargetHealthDescriptions": targets}, nil
}
