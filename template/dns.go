package template

import (
	"strings"

	"clusterform/template/cfn"
)

// addDNS declares the zone in which the head node names the compute nodes, unless the user brings or declines one.
func (c *cluster) addDNS() {
	const domainParameter = "ClusterDNSDomain"
	dns, parent := c.Config.Scheduling.SlurmSettings.DNS, "pcluster."
	if dns.HostedZoneID != "" {
		parent = c.Facts.HostedZones[dns.HostedZoneID].Name
	}
	c.root.Parameter(domainParameter, "The domain of the compute nodes", strings.ToLower(c.Name)+"."+parent)
	if dns.DisableManagedDNS {
		c.zone, c.domain = "", ""
		return
	}
	c.zone, c.domain = dns.HostedZoneID, cfn.Ref(domainParameter)
	if dns.HostedZoneID == "" {
		c.zone = c.root.Add("Route53HostedZone", "AWS::Route53::HostedZone", cfn.Map{
			"Name": c.domain, "VPCs": []cfn.Map{{"VPCId": c.vpc(), "VPCRegion": cfn.Ref(cfn.Region)}},
		}).Ref()
	}
	c.root.Output("ClusterHostedZone", "The zone that holds the compute nodes' names", c.zone)
	c.addPolicy(c.root, "ParallelClusterSlurmRoute53Policies", "parallelcluster-slurm-route53", c.headIdentity.role, []cfn.Map{
		allow("NameNodes", "route53", "ChangeResourceRecordSets", c.zoneARN()),
	})
}

func (c *cluster) zoneARN() any { return cfn.GlobalARN("route53", "", "hostedzone/", c.zone) }
