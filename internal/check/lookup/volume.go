package lookup

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

// Volume is an EBS volume.
type Volume struct {
	Zone, State string
	// Instances are those that it is attached to.
	Instances []string
}

// Snapshot is an EBS snapshot.
type Snapshot struct {
	// Size is in GiB.
	Size  int
	State string
}

// Volume describes an EBS volume.
func (v *View) Volume(id string) (Volume, error) {
	return batched(v, topic{"volume", "ec2:DescribeVolumes"}, id, func(ctx context.Context, ids []string, found func(*string, Volume)) error {
		pages := ec2.NewDescribeVolumesPaginator(v.account.ec2(), &ec2.DescribeVolumesInput{VolumeIds: ids})
		return eachPage(ctx, pages, func(page *ec2.DescribeVolumesOutput) {
			for _, each := range page.Volumes {
				volume := Volume{Zone: aws.ToString(each.AvailabilityZone), State: string(each.State)}
				for _, attachment := range each.Attachments {
					volume.Instances = append(volume.Instances, aws.ToString(attachment.InstanceId))
				}
				found(each.VolumeId, volume)
			}
		})
	})
}

// Snapshot describes an EBS snapshot.
func (v *View) Snapshot(id string) (Snapshot, error) {
	return batched(v, topic{"snapshot", "ec2:DescribeSnapshots"}, id, func(ctx context.Context, ids []string, found func(*string, Snapshot)) error {
		pages := ec2.NewDescribeSnapshotsPaginator(v.account.ec2(), &ec2.DescribeSnapshotsInput{SnapshotIds: ids})
		return eachPage(ctx, pages, func(page *ec2.DescribeSnapshotsOutput) {
			for _, each := range page.Snapshots {
				found(each.SnapshotId, Snapshot{Size: int(aws.ToInt32(each.VolumeSize)), State: string(each.State)})
			}
		})
	})
}
