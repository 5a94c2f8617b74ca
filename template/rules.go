package template

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"clusterform/template/cfn"
)

const (
	sshPort        = 22
	lustrePort     = 988
	nfsPort        = 2049
	firstSlurmPort = 6819
	lastSlurmPort  = 6829
)

// traffic is what a security group rule lets through.
type traffic struct {
	protocol string
	from, to int
}

func allTraffic() traffic { return traffic{"-1", 0, 65535} }

func tcp(port int) traffic { return traffic{"tcp", port, port} }

// with completes the properties of a rule.
func (t traffic) with(properties cfn.Map) cfn.Map {
	properties["IpProtocol"], properties["FromPort"], properties["ToPort"] = t.protocol, t.from, t.to
	return properties
}

type direction string

const (
	inbound  direction = "Ingress"
	outbound direction = "Egress"
)

func (d direction) resourceType() string { return "AWS::EC2::SecurityGroup" + string(d) }

func (d direction) peerProperty() string {
	if d == inbound {
		return "SourceSecurityGroupId"
	}
	return "DestinationSecurityGroupId"
}

// add declares a rule of a group about one other group.
func (d direction) add(t *cfn.Template, id string, group, peer any, allowed traffic) *cfn.Resource {
	return t.Add(id, d.resourceType(), allowed.with(cfn.Map{"GroupId": group, d.peerProperty(): peer}))
}

// addRules declares a numbered rule for each peer. A nil peer takes a number and gets no rule.
func (c *cluster) addRules(d direction, name string, group *cfn.Resource, peers []any, allowed traffic) (rules []*cfn.Resource) {
	prefix := cfn.LogicalID(name + string(d))
	for i, number := range c.ruleNumbers(prefix, d, peers) {
		if peers[i] != nil {
			rules = append(rules, d.add(c.root, prefix+number, group.Ref(), peers[i], allowed))
		}
	}
	return rules
}

// ruleNumbers lets each deployed rule keep its number, and gives new ones the lowest that are free. Under another
// number CloudFormation would create the rule while it still exists, which EC2 refuses.
func (c *cluster) ruleNumbers(prefix string, d direction, peers []any) []string {
	numbers := make([]string, len(peers))
	deployed := c.deployed.numbered(prefix)
	for _, number := range slices.Sorted(maps.Keys(deployed)) {
		deployedPeer := verbatim(deployed[number].Get(d.peerProperty()))
		for i, peer := range peers {
			if numbers[i] == "" && peer != nil && bytes.Equal(cfn.JSON(peer), deployedPeer) {
				numbers[i] = number
				break
			}
		}
	}
	next := 0
	for i := range numbers {
		for ; numbers[i] == ""; next++ {
			if number := strconv.Itoa(next); !slices.Contains(numbers, number) {
				numbers[i] = number
			}
		}
	}
	return numbers
}
