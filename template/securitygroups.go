package template

import (
	"slices"
	"strings"

	"clusterform/internal/config"
	"clusterform/template/cfn"
)

const anywhere = "0.0.0.0/0"

// securityGroups holds the groups that the cluster creates. Nodes with SecurityGroups of their own get none.
type securityGroups struct {
	head, compute *cfn.Resource
	pools         map[string]*cfn.Resource
}

func (c *cluster) addSecurityGroups() {
	if head := c.Config.HeadNode; len(head.Networking.SecurityGroups) == 0 {
		c.groups.head = c.addGroup(c.root, "HeadNodeSecurityGroup", "Enable access to the head node",
			usersIngress(head.SSH.AllowedIPs, head.DCV))
	}
	if slices.ContainsFunc(c.Config.Scheduling.SlurmQueues, func(q config.Queue) bool { return len(q.Networking.SecurityGroups) == 0 }) {
		c.groups.compute = c.addComputeGroup()
	}
	c.groups.pools = map[string]*cfn.Resource{}
	for _, pool := range c.Config.LoginNodes.Pools {
		if len(pool.Networking.SecurityGroups) == 0 {
			c.groups.pools[pool.Name] = c.addGroup(c.root, cfn.LogicalID(pool.Name+"LoginNodesSecurityGroup"),
				"Enable access to "+pool.Name+" login nodes", usersIngress(pool.SSH.AllowedIPs, pool.DCV))
		}
	}
	c.connectNodes()
}

// addGroup declares a security group. The description is interface, since another one would replace the group.
func (c *cluster) addGroup(t *cfn.Template, id, description string, ingress []cfn.Map) *cfn.Resource {
	return t.Add(id, "AWS::EC2::SecurityGroup", cfn.Map{"GroupDescription": description, "VpcId": c.vpc(), "SecurityGroupIngress": ingress})
}

func (c *cluster) vpc() string { return c.Facts.Subnets[c.Config.HeadNode.Networking.SubnetID].VPC }

// usersIngress lets people reach a node by SSH and, where it is on, DCV.
func usersIngress(sshSource string, dcv config.DCV) []cfn.Map {
	sourceKey := "CidrIp"
	if strings.HasPrefix(sshSource, "pl") {
		sourceKey = "SourcePrefixListId"
	}
	rules := []cfn.Map{tcp(sshPort).with(cfn.Map{sourceKey: sshSource})}
	if dcv.Enabled {
		rules = append(rules, tcp(dcv.Port).with(cfn.Map{"CidrIp": dcv.AllowedIPs}))
	}
	return rules
}

// addComputeGroup names the group itself in both directions, as EFA requires. An egress rule removes the group's
// default one, so outbound access is added back after it.
func (c *cluster) addComputeGroup() *cfn.Resource {
	group := c.addGroup(c.root, "ComputeSecurityGroup", "Allow access to compute nodes", nil)
	inbound.add(c.root, group.ID+"Ingress", group.Ref(), group.Ref(), allTraffic())
	toItself := outbound.add(c.root, group.ID+"Egress", group.Ref(), group.Ref(), allTraffic())
	c.root.Add(group.ID+"NormalEgress", outbound.resourceType(),
		allTraffic().with(cfn.Map{"GroupId": group.Ref(), "CidrIp": anywhere})).DependsOn(toItself)
	return group
}

// connectNodes opens each of the cluster's own groups to the other kinds of node.
func (c *cluster) connectNodes() {
	head, compute := primaryGroups(c.Config.HeadNode.Networking.Firewall, c.groups.head), c.computeGroups()
	login := append(cfn.List(distinct(c.usersLoginGroups())), c.ownLoginGroups()...)
	if group := c.groups.head; group != nil {
		c.addRules(inbound, "HeadNodeSecurityGroupCompute", group, compute, allTraffic())
		c.addRules(inbound, "HeadNodeSecurityGroupLoginSlurm", group, login, traffic{"tcp", firstSlurmPort, lastSlurmPort})
		c.addRules(inbound, "HeadNodeSecurityGroupLoginNfs", group, login, tcp(nfsPort))
	}
	if group := c.groups.compute; group != nil {
		c.addRules(inbound, "ComputeSecurityGroupHeadNode", group, head, allTraffic())
		c.addRules(inbound, "ComputeSecurityGroupLogin", group, login, allTraffic())
		c.addRules(inbound, "ComputeSecurityGroupCustomComputeSecurityGroup", group, c.usersComputeGroups(), allTraffic())
	}
	for _, pool := range c.Config.LoginNodes.Pools {
		if group := c.groups.pools[pool.Name]; group != nil {
			c.addRules(inbound, pool.Name+"LoginSecurityGroupHeadNode", group, head, allTraffic())
			c.addRules(inbound, pool.Name+"LoginSecurityGroupCompute", group, compute, allTraffic())
		}
	}
}

// primaryGroups returns a node's SecurityGroups, or else the cluster's own group for it.
func primaryGroups(firewall config.Firewall, own *cfn.Resource) []any {
	if len(firewall.SecurityGroups) > 0 {
		return cfn.List(firewall.SecurityGroups)
	}
	return []any{own.Ref()}
}

// attachedGroups returns all the groups of a node's network interfaces.
func attachedGroups(firewall config.Firewall, own *cfn.Resource) []any {
	return append(primaryGroups(firewall, own), cfn.List(firewall.AdditionalSecurityGroups)...)
}

func (c *cluster) usersComputeGroups() []any {
	var ids []string
	for _, queue := range c.Config.Scheduling.SlurmQueues {
		ids = append(ids, queue.Networking.SecurityGroups...)
	}
	return cfn.List(distinct(ids))
}

func (c *cluster) computeGroups() []any {
	if c.groups.compute == nil {
		return c.usersComputeGroups()
	}
	return append(c.usersComputeGroups(), c.groups.compute.Ref())
}

func (c *cluster) usersLoginGroups() (ids []string) {
	for _, pool := range c.Config.LoginNodes.Pools {
		ids = append(ids, pool.Networking.SecurityGroups...)
	}
	return ids
}

func (c *cluster) ownLoginGroups() (groups []any) {
	for _, pool := range c.Config.LoginNodes.Pools {
		if group := c.groups.pools[pool.Name]; group != nil {
			groups = append(groups, group.Ref())
		}
	}
	return groups
}

// addStorageGroup declares the group of a managed file system, and returns it with its rules. Login nodes reach only
// its one port. The rules between the file system's own servers have its DeletionPolicy, so that a retained one keeps working.
func (c *cluster) addStorageGroup(m *mount, port int) (group *cfn.Resource, rules []*cfn.Resource) {
	policy := m.config.DeletionPolicy()
	description := "Allow access to SharedStorageType." + string(m.kind) + " file system " + m.logicalID()
	group = c.addGroup(c.root, m.logicalID()+"SecurityGroup", description, nil).OnRemoval(policy)
	connected := map[string]bool{}
	connect := func(name string, peers []any, in traffic) []*cfn.Resource {
		for i, peer := range peers {
			// A group that several kinds of node share has the rules of the first.
			key := string(cfn.JSON(peer))
			if connected[key] && c.since("3.15.0") {
				peers[i] = nil
			}
			connected[key] = true
		}
		return append(c.addRules(inbound, group.ID+name, group, peers, in), c.addRules(outbound, group.ID+name, group, peers, allTraffic())...)
	}
	for _, rule := range connect("Storage", []any{group.Ref()}, allTraffic()) {
		rules = append(rules, rule.OnRemoval(policy))
	}
	return group, slices.Concat(rules,
		connect("Head", primaryGroups(c.Config.HeadNode.Networking.Firewall, c.groups.head), allTraffic()),
		connect("Compute", c.computeGroups(), allTraffic()),
		connect("Login", append(cfn.List(c.usersLoginGroups()), c.ownLoginGroups()...), tcp(port)))
}
