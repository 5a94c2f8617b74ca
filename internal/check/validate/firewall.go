package validate

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"clusterform/internal/check/lookup"
	"clusterform/internal/config"
)

const allProtocols = "-1"

// port is a number of tcp or udp.
type port struct {
	protocol string
	number   int
}

func (p port) String() string { return fmt.Sprintf("%s %d", strings.ToUpper(p.protocol), p.number) }

func (p port) matches(rule lookup.Rule) bool {
	byNumber := map[string]string{"6": "tcp", "17": "udp"}
	sameProtocol := rule.Protocol == p.protocol || byNumber[rule.Protocol] == p.protocol
	return rule.Protocol == allProtocols || sameProtocol && rule.FromPort <= p.number && p.number <= rule.ToPort
}

// clients is the nodes that mount a file system, as a security group sees them.
type clients struct {
	networks []netip.Prefix
	// groups holds the security groups of the head node and of each queue.
	groups [][]string
}

// slurmSubnets returns the subnets of the head node and the queues, each once.
func slurmSubnets(cluster *config.Cluster) []string {
	ids := []string{cluster.HeadNode.Networking.SubnetID}
	for _, queue := range queues(cluster) {
		ids = append(ids, queue.Networking.SubnetIDs...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// clientsIn describes the head node and the queues in some subnets. A failed look-up is an error at path.
func (p *probe) clientsIn(path string, subnetIDs []string) (all clients, known bool) {
	known = true
	for _, id := range subnetIDs {
		subnet, err := p.aws.Subnet(id)
		network, _ := netip.ParsePrefix(subnet.CIDR)
		all.networks, known = append(all.networks, network), known && err == nil
	}
	managedGroup := "HeadNodeSecurityGroup"
	for _, n := range slurmNodes(p.Config) {
		groups := slices.Concat(n.firewall.SecurityGroups, n.firewall.AdditionalSecurityGroups)
		if len(n.firewall.SecurityGroups) == 0 {
			id, ok := p.deployedID(path, managedGroup)
			groups, known = append(groups, id), known && ok
		}
		all.groups, managedGroup = append(all.groups, groups), "ComputeSecurityGroup"
	}
	return all, known
}

// rulesOf joins the rules of some security groups. A failed look-up is an error at path.
func (p *probe) rulesOf(path string, groupIDs []string) (all lookup.SecurityGroup, known bool) {
	known = true
	for _, id := range groupIDs {
		group, err := p.aws.SecurityGroup(id)
		all.Inbound, all.Outbound = append(all.Inbound, group.Inbound...), append(all.Outbound, group.Outbound...)
		known = p.found(path, err) && known
	}
	return all, known
}

func (c clients) passBothWays(rules lookup.SecurityGroup, at port) bool {
	return c.pass(rules.Inbound, at) && c.pass(rules.Outbound, at)
}

// pass reports whether the rules name every client, by group or by address. A prefix list is taken on trust.
func (c clients) pass(rules []lookup.Rule, at port) bool {
	var peers lookup.Rule
	for _, rule := range rules {
		if at.matches(rule) {
			peers.PrefixList = peers.PrefixList || rule.PrefixList
			peers.Groups, peers.Networks = append(peers.Groups, rule.Groups...), append(peers.Networks, rule.Networks...)
		}
	}
	unnamed := func(groups []string) bool {
		return !slices.ContainsFunc(groups, func(id string) bool { return slices.Contains(peers.Groups, id) })
	}
	uncovered := func(network netip.Prefix) bool { return !covers(peers.Networks, network) }
	return peers.PrefixList || !slices.ContainsFunc(c.groups, unnamed) || !slices.ContainsFunc(c.networks, uncovered)
}

// covers reports whether some IPv4 ranges, together, hold every address of a network.
func covers(ranges []netip.Prefix, network netip.Prefix) bool {
	overlapping := slices.DeleteFunc(slices.Clone(ranges), func(r netip.Prefix) bool { return !r.Overlaps(network) })
	if len(overlapping) == 0 {
		return false
	}
	if slices.ContainsFunc(overlapping, func(r netip.Prefix) bool { return r.Bits() <= network.Bits() }) {
		return true
	}
	bits, lower := network.Bits()+1, network.Masked().Addr()
	upper := lower.As4()
	binary.BigEndian.PutUint32(upper[:], binary.BigEndian.Uint32(upper[:])|1<<(32-bits))
	return covers(overlapping, netip.PrefixFrom(lower, bits)) && covers(overlapping, netip.PrefixFrom(netip.AddrFrom4(upper), bits))
}
