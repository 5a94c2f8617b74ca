package lookup

import (
	"context"
	"net/netip"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// SecurityGroup is a security group and its rules.
type SecurityGroup struct {
	VPC               string
	Inbound, Outbound []Rule
}

// Rule lets some traffic pass, to or from its peers.
type Rule struct {
	// Protocol is a name, a number, or -1 for all traffic on all ports.
	Protocol         string
	FromPort, ToPort int
	Networks         []netip.Prefix
	Groups           []string
	// PrefixList says that some peers are given by a managed prefix list.
	PrefixList bool
}

// SecurityGroup describes a security group.
func (v *View) SecurityGroup(id string) (SecurityGroup, error) {
	about := topic{"security group", "ec2:DescribeSecurityGroups"}
	return batched(v, about, id, func(ctx context.Context, ids []string, found func(*string, SecurityGroup)) error {
		pages := ec2.NewDescribeSecurityGroupsPaginator(v.account.ec2(), &ec2.DescribeSecurityGroupsInput{GroupIds: ids})
		return eachPage(ctx, pages, func(page *ec2.DescribeSecurityGroupsOutput) {
			for _, group := range page.SecurityGroups {
				found(group.GroupId, SecurityGroup{aws.ToString(group.VpcId), rules(group.IpPermissions), rules(group.IpPermissionsEgress)})
			}
		})
	})
}

func rules(permissions []types.IpPermission) []Rule {
	result := make([]Rule, len(permissions))
	for i, permission := range permissions {
		rule := Rule{
			Protocol:   aws.ToString(permission.IpProtocol),
			FromPort:   int(aws.ToInt32(permission.FromPort)),
			ToPort:     int(aws.ToInt32(permission.ToPort)),
			PrefixList: len(permission.PrefixListIds) > 0,
		}
		for _, addresses := range permission.IpRanges {
			if network, err := netip.ParsePrefix(aws.ToString(addresses.CidrIp)); err == nil {
				rule.Networks = append(rule.Networks, network)
			}
		}
		for _, pair := range permission.UserIdGroupPairs {
			rule.Groups = append(rule.Groups, aws.ToString(pair.GroupId))
		}
		result[i] = rule
	}
	return result
}

// InterfaceGroups returns the security groups of a network interface.
func (v *View) InterfaceGroups(id string) ([]string, error) {
	about := topic{"network interface", "ec2:DescribeNetworkInterfaces"}
	return batched(v, about, id, func(ctx context.Context, ids []string, found func(*string, []string)) error {
		pages := ec2.NewDescribeNetworkInterfacesPaginator(v.account.ec2(), &ec2.DescribeNetworkInterfacesInput{NetworkInterfaceIds: ids})
		return eachPage(ctx, pages, func(page *ec2.DescribeNetworkInterfacesOutput) {
			for _, each := range page.NetworkInterfaces {
				var groups []string
				for _, group := range each.Groups {
					groups = append(groups, aws.ToString(group.GroupId))
				}
				found(each.NetworkInterfaceId, groups)
			}
		})
	})
}
