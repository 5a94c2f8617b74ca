package lookup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"clusterform/internal/config"
	"clusterform/internal/facts"
)

var errNoInstanceType = errors.New("it is empty: give an instance type, such as c5.xlarge")

// typeRecords is the instance types that a config describes itself, by name.
type typeRecords map[string]facts.InstanceType

func parseTypeRecords(settings config.DevSettings) (typeRecords, error) {
	if settings.InstanceTypesData == "" {
		return nil, nil
	}
	var records map[string]json.RawMessage
	if err := json.Unmarshal([]byte(settings.InstanceTypesData), &records); err != nil {
		return nil, fmt.Errorf("%s: give a JSON object that maps each instance type to its record: %w", settings.Path("InstanceTypesData"), err)
	}
	parsed := typeRecords{}
	for name, record := range records {
		instanceType, err := facts.ParseInstanceType(record)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", settings.Path("InstanceTypesData"), name, err)
		}
		parsed[name] = instanceType
	}
	return parsed, nil
}

// InstanceType describes an instance type. DevSettings.InstanceTypesData comes before EC2.
func (v *View) InstanceType(name string) (facts.InstanceType, error) {
	if own, ok := v.ownTypes[name]; ok {
		return own, nil
	}
	if name == "" {
		return facts.InstanceType{}, errNoInstanceType
	}
	about := topic{"instance type", "ec2:DescribeInstanceTypes"}
	return batched(v, about, name, func(ctx context.Context, names []string, found func(*string, facts.InstanceType)) error {
		input := &ec2.DescribeInstanceTypesInput{}
		for _, name := range names {
			input.InstanceTypes = append(input.InstanceTypes, types.InstanceType(name))
		}
		var unreadable error
		err := eachPage(ctx, ec2.NewDescribeInstanceTypesPaginator(v.account.ec2(), input), func(page *ec2.DescribeInstanceTypesOutput) {
			for _, info := range page.InstanceTypes {
				instanceType, err := typeFacts(info)
				unreadable = errors.Join(unreadable, err)
				found(new(string(info.InstanceType)), instanceType)
			}
		})
		return errors.Join(err, unreadable)
	})
}

// Offered returns ErrMissing unless the region offers an instance type, or the config describes it.
func (v *View) Offered(name string) error {
	if _, ok := v.ownTypes[name]; ok {
		return nil
	}
	about := topic{"instance type", "ec2:DescribeInstanceTypeOfferings"}
	_, err := batched(v, about, name, func(ctx context.Context, names []string, found func(*string, bool)) error {
		input := &ec2.DescribeInstanceTypeOfferingsInput{Filters: []types.Filter{filter("instance-type", names...)}}
		return eachPage(ctx, ec2.NewDescribeInstanceTypeOfferingsPaginator(v.account.ec2(), input), func(page *ec2.DescribeInstanceTypeOfferingsOutput) {
			for _, offering := range page.InstanceTypeOfferings {
				found(new(string(offering.InstanceType)), true)
			}
		})
	})
	return err
}

// typeFacts also writes the record that the head node reads: EC2's answer, without the members that it left out.
func typeFacts(info types.InstanceTypeInfo) (facts.InstanceType, error) {
	full, err := json.Marshal(info)
	if err != nil {
		return facts.InstanceType{}, err
	}
	var tree any
	if err := json.Unmarshal(full, &tree); err != nil {
		return facts.InstanceType{}, err
	}
	dropAbsent(tree)
	record, err := json.Marshal(tree)
	if err != nil {
		return facts.InstanceType{}, err
	}
	return facts.ParseInstanceType(record)
}

// dropAbsent removes what the SDK makes of an absent member: a nil, or "" for an enumeration.
func dropAbsent(tree any) {
	switch node := tree.(type) {
	case []any:
		for _, item := range node {
			dropAbsent(item)
		}
	case map[string]any:
		maps.DeleteFunc(node, func(_ string, value any) bool { return value == nil || value == "" })
		for _, value := range node {
			dropAbsent(value)
		}
	}
}
