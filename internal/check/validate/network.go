package validate

import (
	"slices"
	"strings"
)

// subnetsFitTogether, like ParallelCluster, looks at the VPC only of a cluster with login nodes.
func subnetsFitTogether(p *probe) {
	head, headKnown := p.headNodeSubnet()
	checksVPC := headKnown && p.Config.LoginNodes.Present()
	for _, n := range nodes(p.Config) {
		for _, id := range n.subnets {
			if subnet, err := p.aws.Subnet(id.value); p.found(id.path, err) && checksVPC && subnet.VPC != head.VPC {
				p.fail(id.path, "%s is in %s: choose a subnet of the head node's VPC, %s", id.value, subnet.VPC, head.VPC)
			}
		}
	}
	if !checksVPC {
		return
	}
	path := p.Config.HeadNode.Networking.Path("SubnetId")
	for _, attribute := range []string{"enableDnsSupport", "enableDnsHostnames"} {
		if on, err := p.aws.VPCAttribute(head.VPC, attribute); p.found(path, err) && !on {
			p.fail(path, "the nodes need DNS, and %s has %s disabled: enable it with aws ec2 modify-vpc-attribute", head.VPC, attribute)
		}
	}
}

func repeatedSubnets(c *check) {
	for _, queue := range queues(c.Config) {
		_, repeats := firsts(subnetsOf(queue))
		for _, id := range repeats {
			c.fail(id.path, "%s is in the list already: remove it", id.value)
		}
	}
}

func oneSubnetPerZone(p *probe) {
	for _, queue := range queues(p.Config) {
		ids, _ := firsts(subnetsOf(queue))
		inZone := map[string]string{}
		for _, id := range ids {
			switch subnet, err := p.aws.Subnet(id.value); {
			case err != nil:
			case inZone[subnet.Zone] == "":
				inZone[subnet.Zone] = id.value
			default:
				p.fail(id.path, "%s and %s are both in %s: keep one subnet for each zone", id.value, inZone[subnet.Zone], subnet.Zone)
			}
		}
	}
}

func severalSubnetsNeedInstances(c *check) {
	for _, r := range resources(c.Config) {
		if !r.Flexible() && len(r.queue.Networking.SubnetIDs) > 1 {
			c.fail(r.Path("InstanceType"), "InstanceType supports one subnet, and the queue has several: list the type under Instances instead")
		}
	}
}

func publicAddressWithSeveralInterfaces(p *probe) {
	const reason = "EC2 assigns no public IP address to an instance with several network interfaces, as those of %s have"
	for _, queue := range queues(p.Config) {
		all, level := resourcesOf(queue), Error
		i := slices.IndexFunc(all, func(r resource) bool { return len(p.cardsOf(r)) > 1 })
		if i < 0 {
			// On a single network card, EFA can take a second interface.
			i, level = slices.IndexFunc(all, func(r resource) bool { return len(p.interfacesOf(r)) > 1 }), p.errorSince("3.16.0")
		}
		if i < 0 {
			continue
		}
		if orZero(queue.Networking.AssignPublicIP) {
			p.add(level, queue.Networking.Path("AssignPublicIp"), reason+": remove it, and use a NAT gateway", all[i].Name)
		}
		for _, id := range subnetsOf(queue) {
			if subnet, _ := p.aws.Subnet(id.value); subnet.PublicIPs {
				p.add(level, id.path, reason+": use a private subnet with a NAT gateway", all[i].Name)
			}
		}
	}
}

func elasticIPExists(p *probe) {
	networking := p.Config.HeadNode.Networking
	if ip := networking.ExistingElasticIP(); ip != "" {
		_, err := p.aws.Address(ip)
		p.found(networking.Path("ElasticIp"), err)
	}
}

func hostedZone(p *probe) {
	// A domain name has 255 characters, of which a host name and its dot may take 65.
	const longestSuffix = 190
	dns := p.Config.Scheduling.SlurmSettings.DNS
	if dns.HostedZoneID == "" {
		return
	}
	path := dns.Path("HostedZoneId")
	zone, err := p.aws.HostedZone(dns.HostedZoneID)
	if !p.found(path, err) {
		return
	}
	switch head, known := p.headNodeSubnet(); {
	case !zone.Private:
		p.fail(path, "%s is a public zone: give a private one", dns.HostedZoneID)
	case known && !slices.Contains(zone.VPCs, head.VPC):
		p.fail(path, "%s is not associated with the cluster's VPC: associate it with %s", dns.HostedZoneID, head.VPC)
	}
	if excess := len(p.Name) + len(zone.Name) - longestSuffix; excess > 0 {
		p.fail(path, "the cluster's name and %s leave no room for host names: shorten them by %d characters", strings.TrimSuffix(zone.Name, "."), excess)
	}
}

func securityGroupsExist(p *probe) {
	for _, n := range nodes(p.Config) {
		for _, id := range n.securityGroups() {
			_, err := p.aws.SecurityGroup(id.value)
			p.found(id.path, err)
		}
	}
}

func mixedSecurityGroups(c *check) {
	all := slurmNodes(c.Config)
	replaces := func(n node) bool { return len(n.firewall.SecurityGroups) > 0 }
	if i := slices.IndexFunc(all, replaces); i >= 0 && slices.ContainsFunc(all, func(n node) bool { return !replaces(n) }) {
		c.warn(all[i].networking.Path("SecurityGroups"),
			"other nodes keep the cluster's managed security groups, and may not reach these: allow their traffic in yours, or use AdditionalSecurityGroups instead")
	}
}

func functionsVPC(p *probe) {
	settings := p.Config.DeploymentSettings.LambdaFunctionsVPCConfig
	if settings == nil {
		return
	}
	var first field
	inVPC := func(id field, vpc string, err error) {
		switch {
		case !p.found(id.path, err):
		case first.value == "":
			first = field{vpc, id.path}
		case vpc != first.value:
			p.fail(id.path, "%s is in %s, and %s in %s: keep them all in one VPC", id.value, vpc, first.path, first.value)
		}
	}
	for _, id := range itemsOf(settings.Section, "SubnetIds", settings.SubnetIDs) {
		subnet, err := p.aws.Subnet(id.value)
		inVPC(id, subnet.VPC, err)
	}
	for _, id := range itemsOf(settings.Section, "SecurityGroupIds", settings.SecurityGroupIDs) {
		group, err := p.aws.SecurityGroup(id.value)
		inVPC(id, group.VPC, err)
	}
}
