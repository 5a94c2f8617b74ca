// Package loginnodes finds a cluster's login node pools through their load balancers.
package loginnodes

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/document"
)

const (
	clusterTag = "parallelcluster:cluster-name"
	poolTag    = "parallelcluster:login-nodes-pool"
	// tagBatch is the most load balancers that DescribeTags takes.
	tagBatch = 20
)

// Pools reads the login node pools of one region. A pool without a load balancer has no address and no nodes.
type Pools struct {
	elb *elb.Client
}

// New returns the pools of the config's region.
func New(cfg aws.Config) *Pools {
	return &Pools{elb: elb.NewFromConfig(cfg)}
}

// Addresses returns the DNS name that users connect to, by pool name.
func (p *Pools) Addresses(ctx context.Context, cluster *stack.Stack) (map[string]string, error) {
	balancers, err := p.balancers(ctx, cluster.Name)
	if err != nil {
		return nil, err
	}
	addresses := make(map[string]string, len(balancers))
	for pool, balancer := range balancers {
		addresses[pool] = aws.ToString(balancer.DNSName)
	}
	return addresses, nil
}

// Running returns the names of the pools that have nodes, healthy or not, in alphabetical order.
func (p *Pools) Running(ctx context.Context, cluster *stack.Stack) ([]string, error) {
	balancers, err := p.balancers(ctx, cluster.Name)
	if err != nil {
		return nil, err
	}
	var running []string
	for _, pool := range slices.Sorted(maps.Keys(balancers)) {
		found, err := p.hasTargets(ctx, balancers[pool])
		if err != nil {
			return nil, awserr.Wrap(err, "count the login nodes of pool %s", pool)
		}
		if found {
			running = append(running, pool)
		}
	}
	return running, nil
}

func (p *Pools) hasTargets(ctx context.Context, balancer types.LoadBalancer) (bool, error) {
	groups, err := p.elb.DescribeTargetGroups(ctx, &elb.DescribeTargetGroupsInput{LoadBalancerArn: balancer.LoadBalancerArn})
	if err != nil {
		return false, err
	}
	for _, group := range groups.TargetGroups {
		health, err := p.elb.DescribeTargetHealth(ctx, &elb.DescribeTargetHealthInput{TargetGroupArn: group.TargetGroupArn})
		if err != nil {
			return false, err
		}
		if len(health.TargetHealthDescriptions) > 0 {
			return true, nil
		}
	}
	return false, nil
}

// balancers goes by tags, which every release sets in the same way, whereas the nesting of their stacks differs.
func (p *Pools) balancers(ctx context.Context, cluster string) (map[string]types.LoadBalancer, error) {
	byARN, err := p.networkBalancers(ctx)
	if err != nil {
		return nil, err
	}
	byPool := map[string]types.LoadBalancer{}
	for arns := range slices.Chunk(slices.Sorted(maps.Keys(byARN)), tagBatch) {
		descriptions, err := p.tags(ctx, arns)
		if err != nil {
			return nil, awserr.Wrap(err, "read the tags of load balancers")
		}
		for _, each := range descriptions {
			if pool := tag(each.Tags, poolTag); pool != "" && tag(each.Tags, clusterTag) == cluster {
				byPool[pool] = byARN[aws.ToString(each.ResourceArn)]
			}
		}
	}
	return byPool, nil
}

func (p *Pools) networkBalancers(ctx context.Context) (map[string]types.LoadBalancer, error) {
	byARN := map[string]types.LoadBalancer{}
	for pages := elb.NewDescribeLoadBalancersPaginator(p.elb, &elb.DescribeLoadBalancersInput{}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, awserr.Wrap(err, "list load balancers")
		}
		for _, balancer := range page.LoadBalancers {
			if balancer.Type != types.LoadBalancerTypeEnumApplication && balancer.Type != types.LoadBalancerTypeEnumGateway {
				byARN[aws.ToString(balancer.LoadBalancerArn)] = balancer
			}
		}
	}
	return byARN, nil
}

// tags skips a load balancer that was deleted since it was listed, which would otherwise fail its whole batch.
func (p *Pools) tags(ctx context.Context, arns []string) ([]types.TagDescription, error) {
	out, err := p.elb.DescribeTags(ctx, &elb.DescribeTagsInput{ResourceArns: arns})
	switch {
	case err == nil:
		return out.TagDescriptions, nil
	case awserr.Code(err) != "LoadBalancerNotFound":
		return nil, err
	case len(arns) == 1:
		return nil, nil
	}
	var found []types.TagDescription
	for _, arn := range arns {
		descriptions, err := p.tags(ctx, []string{arn})
		if err != nil {
			return nil, err
		}
		found = append(found, descriptions...)
	}
	return found, nil
}

func tag(tags []types.Tag, key string) string {
	for _, each := range tags {
		if aws.ToString(each.Key) == key {
			return aws.ToString(each.Value)
		}
	}
	return ""
}

// Names returns the pools of a config of any release, in the order given.
func Names(config *document.Node) []string {
	var names []string
	for _, pool := range config.Get("LoginNodes", "Pools").Elements() {
		names = append(names, pool.Get("Name").Scalar())
	}
	return names
}
