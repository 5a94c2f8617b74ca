package lookup

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroups"
	grouptypes "github.com/aws/aws-sdk-go-v2/service/resourcegroups/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/facts"
)

// The tags in which EC2 describes a Capacity Block that has not begun.
const (
	reservationTypeTag = "aws:ec2capacityreservation:capacityReservationType"
	requestedCountTag  = "aws:ec2capacityreservation:incrementalRequestedQuantity"
)

// Reservation describes a capacity reservation.
func (v *View) Reservation(id string) (facts.Reservation, error) {
	about := topic{"capacity reservation", "ec2:DescribeCapacityReservations"}
	return batched(v, about, id, func(ctx context.Context, ids []string, found func(*string, facts.Reservation)) error {
		pages := ec2.NewDescribeCapacityReservationsPaginator(v.account.ec2(), &ec2.DescribeCapacityReservationsInput{CapacityReservationIds: ids})
		return eachPage(ctx, pages, func(page *ec2.DescribeCapacityReservationsOutput) {
			for _, reservation := range page.CapacityReservations {
				found(reservation.CapacityReservationId, reservationFacts(reservation))
			}
		})
	})
}

func reservationFacts(reservation types.CapacityReservation) facts.Reservation {
	tags := tagMap(reservation.Tags)
	requested, _ := strconv.Atoi(tags[requestedCountTag])
	return facts.Reservation{
		ARN:            aws.ToString(reservation.CapacityReservationArn),
		InstanceType:   aws.ToString(reservation.InstanceType),
		Platform:       string(reservation.InstancePlatform),
		Zone:           aws.ToString(reservation.AvailabilityZone),
		State:          string(reservation.State),
		PlacementGroup: nameIn(aws.ToString(reservation.PlacementGroupArn)),
		Block:          cmp.Or(string(reservation.ReservationType), tags[reservationTypeTag]) == "capacity-block",
		Total:          int(aws.ToInt32(reservation.TotalInstanceCount)),
		Available:      int(aws.ToInt32(reservation.AvailableInstanceCount)),
		Requested:      requested,
	}
}

// CapacityBlock describes the block that a reservation belongs to. It is ErrMissing until the block begins.
func (v *View) CapacityBlock(reservationID string) (facts.CapacityBlock, error) {
	about := topic{"the Capacity Block status of", "ec2:DescribeCapacityBlockStatus"}
	return batched(v, about, reservationID, func(ctx context.Context, _ []string, found func(*string, facts.CapacityBlock)) error {
		// The call has no filter by reservation.
		pages := ec2.NewDescribeCapacityBlockStatusPaginator(v.account.ec2(), &ec2.DescribeCapacityBlockStatusInput{})
		return eachPage(ctx, pages, func(page *ec2.DescribeCapacityBlockStatusOutput) {
			for _, status := range page.CapacityBlockStatuses {
				block := facts.CapacityBlock{Size: int(aws.ToInt32(status.TotalCapacity)), Interconnect: string(status.InterconnectStatus)}
				for _, member := range status.CapacityReservationStatuses {
					found(member.CapacityReservationId, block)
				}
			}
		})
	})
}

// GroupReservations returns the ids of the capacity reservations in a resource group.
func (v *View) GroupReservations(arn string) ([]string, error) {
	return single(v, topic{"resource group", "resource-groups:ListGroupResources"}, arn, func(ctx context.Context) (ids []string, err error) {
		client := resourcegroups.NewFromConfig(v.account.cfg)
		pages := resourcegroups.NewListGroupResourcesPaginator(client, &resourcegroups.ListGroupResourcesInput{Group: &arn})
		err = eachPage(ctx, pages, func(page *resourcegroups.ListGroupResourcesOutput) {
			for _, member := range page.Resources {
				if id := member.Identifier; id != nil && aws.ToString(id.ResourceType) == "AWS::EC2::CapacityReservation" {
					ids = append(ids, nameIn(aws.ToString(id.ResourceArn)))
				}
			}
		})
		return ids, err
	})
}

// IsReservationPool reports whether a resource group is of the kind that EC2 launches into.
func (v *View) IsReservationPool(arn string) (bool, error) {
	return single(v, topic{"resource group", "resource-groups:GetGroupConfiguration"}, arn, func(ctx context.Context) (bool, error) {
		client := resourcegroups.NewFromConfig(v.account.cfg)
		out, err := client.GetGroupConfiguration(ctx, &resourcegroups.GetGroupConfigurationInput{Group: &arn})
		// That is the answer for a group that is defined by a query.
		if awserr.Code(err) == "BadRequestException" {
			return false, nil
		}
		if err != nil || out.GroupConfiguration == nil {
			return false, err
		}
		return slices.ContainsFunc(out.GroupConfiguration.Configuration, func(item grouptypes.GroupConfigurationItem) bool {
			return strings.Contains(aws.ToString(item.Type), "CapacityReservationPool")
		}), nil
	})
}

// PlacementGroup returns an error unless a placement group exists.
func (v *View) PlacementGroup(name string) error {
	about := topic{"placement group", "ec2:DescribePlacementGroups"}
	_, err := batched(v, about, name, func(ctx context.Context, names []string, found func(*string, bool)) error {
		out, err := v.account.ec2().DescribePlacementGroups(ctx, &ec2.DescribePlacementGroupsInput{GroupNames: names})
		if err != nil {
			return err
		}
		for _, group := range out.PlacementGroups {
			found(group.GroupName, true)
		}
		return nil
	})
	return err
}
