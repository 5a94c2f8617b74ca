package lookup

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/config"
	"clusterform/internal/facts"
)

// Launch is an instance that the cluster will ask EC2 for.
type Launch struct {
	// Node names it in errors, as in "the head node". A config has one launch for each.
	Node                         string
	InstanceType, Image, KeyName string
	Subnet, PlacementGroup       string
	SecurityGroups               []string
	Cards                        []facts.NetworkCard
	EFA, PublicIP                bool
	RootDevice                   string
	RootVolume                   config.RootVolume
	CapacityType                 string
	SpotPrice                    *float64
	Reservation                  config.CapacityReservationTarget
	Tags                         map[string]string
}

// DryRun returns EC2's objection to a launch, if it has one. Nothing is launched.
func (v *View) DryRun(launch Launch) error {
	return exists(v, topic{"a dry run of", "ec2:RunInstances"}, launch.Node, func(ctx context.Context) (any, error) {
		_, err := v.account.ec2().RunInstances(ctx, launch.input(v.Cluster.IMDS))
		switch code := awserr.Code(err); {
		case err == nil || code == "DryRunOperation":
			return nil, nil
		case isVerdict(err) && awserr.Denied(err):
			return nil, refusal{denied(err, "launch "+launch.Node, "ec2:RunInstances and ec2:CreateTags")}
		case isVerdict(err) || code == "InsufficientInstanceCapacity": // which EC2 sends as a server fault
			return nil, refusal{awserr.Wrap(err, "EC2 would not launch %s as %s", launch.Node, launch.InstanceType)}
		default:
			return nil, err
		}
	})
}

func (l Launch) input(imds config.ClusterIMDS) *ec2.RunInstancesInput {
	input := &ec2.RunInstancesInput{
		DryRun:                new(true),
		MinCount:              aws.Int32(1),
		MaxCount:              aws.Int32(1),
		InstanceType:          types.InstanceType(l.InstanceType),
		ImageId:               &l.Image,
		KeyName:               optional(l.KeyName),
		NetworkInterfaces:     l.interfaces(),
		BlockDeviceMappings:   []types.BlockDeviceMapping{{DeviceName: &l.RootDevice, Ebs: blockDevice(l.RootVolume)}},
		InstanceMarketOptions: l.market(),
		MetadataOptions:       &types.InstanceMetadataOptionsRequest{HttpTokens: types.HttpTokensStateRequired},
	}
	if imds.IMDSSupport == "v1.0" {
		input.MetadataOptions.HttpTokens = types.HttpTokensStateOptional
	}
	if l.PlacementGroup != "" {
		input.Placement = &types.Placement{GroupName: &l.PlacementGroup}
	}
	if id, group := l.Reservation.CapacityReservationID, l.Reservation.CapacityReservationResourceGroupARN; id != "" || group != "" {
		input.CapacityReservationSpecification = &types.CapacityReservationSpecification{
			CapacityReservationTarget: &types.CapacityReservationTarget{CapacityReservationId: optional(id), CapacityReservationResourceGroupArn: optional(group)},
		}
	}
	if len(l.Tags) > 0 {
		tags := types.TagSpecification{ResourceType: types.ResourceTypeInstance}
		for _, key := range slices.Sorted(maps.Keys(l.Tags)) {
			tags.Tags = append(tags.Tags, types.Tag{Key: &key, Value: new(l.Tags[key])})
		}
		input.TagSpecifications = []types.TagSpecification{tags}
	}
	return input
}

func (l Launch) interfaces() []types.InstanceNetworkInterfaceSpecification {
	kind := "interface"
	if l.EFA {
		kind = "efa"
	}
	interfaces := make([]types.InstanceNetworkInterfaceSpecification, max(1, len(l.Cards)))
	for i := range interfaces {
		interfaces[i] = types.InstanceNetworkInterfaceSpecification{
			DeviceIndex: aws.Int32(0), InterfaceType: &kind, Groups: l.SecurityGroups, SubnetId: &l.Subnet,
		}
		if i < len(l.Cards) {
			interfaces[i].NetworkCardIndex = new(int32(l.Cards[i].Index))
		}
	}
	if l.PublicIP && len(interfaces) > 1 {
		interfaces[0].AssociatePublicIpAddress = new(true)
	}
	return interfaces
}

func (l Launch) market() *types.InstanceMarketOptionsRequest {
	switch l.CapacityType {
	case config.Spot:
		spot := &types.SpotMarketOptions{
			SpotInstanceType:             types.SpotInstanceTypeOneTime,
			InstanceInterruptionBehavior: types.InstanceInterruptionBehaviorTerminate,
		}
		if l.SpotPrice != nil {
			spot.MaxPrice = new(strconv.FormatFloat(*l.SpotPrice, 'f', -1, 64))
		}
		return &types.InstanceMarketOptionsRequest{MarketType: types.MarketTypeSpot, SpotOptions: spot}
	case config.CapacityBlock:
		return &types.InstanceMarketOptionsRequest{MarketType: types.MarketTypeCapacityBlock}
	default:
		return nil
	}
}

func blockDevice(volume config.RootVolume) *types.EbsBlockDevice {
	narrow := func(number *int) *int32 {
		if number == nil {
			return nil
		}
		return new(int32(*number))
	}
	return &types.EbsBlockDevice{
		Encrypted:           &volume.Encrypted,
		VolumeType:          types.VolumeType(volume.VolumeType),
		VolumeSize:          narrow(volume.Size),
		Iops:                narrow(volume.IOPS),
		Throughput:          narrow(volume.Throughput),
		DeleteOnTermination: &volume.DeleteOnTermination,
	}
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
