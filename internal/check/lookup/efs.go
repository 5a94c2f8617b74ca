package lookup

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/efs"
)

// MountTarget is where an EFS file system is mounted from in one zone.
type MountTarget struct{ ID, Zone string }

// IsOneZone reports whether an EFS file system keeps its data in a single zone.
func (v *View) IsOneZone(id string) (bool, error) {
	return single(v, topic{"EFS file system", "elasticfilesystem:DescribeFileSystems"}, id, func(ctx context.Context) (bool, error) {
		out, err := v.account.efs().DescribeFileSystems(ctx, &efs.DescribeFileSystemsInput{FileSystemId: &id})
		if err != nil {
			return false, err
		}
		if len(out.FileSystems) == 0 {
			return false, ErrMissing
		}
		return out.FileSystems[0].AvailabilityZoneName != nil, nil
	})
}

// MountTargets lists those of an EFS file system.
func (v *View) MountTargets(id string) ([]MountTarget, error) {
	type placed struct{ id, zone, subnet string }
	about := topic{"EFS file system", "elasticfilesystem:DescribeMountTargets"}
	listed, err := single(v, about, id, func(ctx context.Context) (all []placed, err error) {
		pages := efs.NewDescribeMountTargetsPaginator(v.account.efs(), &efs.DescribeMountTargetsInput{FileSystemId: &id})
		err = eachPage(ctx, pages, func(page *efs.DescribeMountTargetsOutput) {
			for _, each := range page.MountTargets {
				all = append(all, placed{aws.ToString(each.MountTargetId), aws.ToString(each.AvailabilityZoneName), aws.ToString(each.SubnetId)})
			}
		})
		return all, err
	})
	var targets []MountTarget
	for _, target := range listed {
		// The API does not promise the zone's name.
		if target.zone == "" {
			subnet, failure := v.Subnet(target.subnet)
			if target.zone = subnet.Zone; failure != nil {
				err = failure
			}
		}
		targets = append(targets, MountTarget{target.id, target.zone})
	}
	return targets, err
}

// MountTargetGroups returns the security groups of a mount target.
func (v *View) MountTargetGroups(id string) ([]string, error) {
	about := topic{"mount target", "elasticfilesystem:DescribeMountTargetSecurityGroups"}
	return single(v, about, id, func(ctx context.Context) ([]string, error) {
		out, err := v.account.efs().DescribeMountTargetSecurityGroups(ctx, &efs.DescribeMountTargetSecurityGroupsInput{MountTargetId: &id})
		if err != nil {
			return nil, err
		}
		return out.SecurityGroups, nil
	})
}
