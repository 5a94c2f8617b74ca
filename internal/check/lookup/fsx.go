package lookup

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/fsx"

	"clusterform/internal/facts"
)

// FileSystem describes an FSx file system.
func (v *View) FileSystem(id string) (facts.FileSystem, error) {
	about := topic{"FSx file system", "fsx:DescribeFileSystems"}
	return batched(v, about, id, func(ctx context.Context, ids []string, found func(*string, facts.FileSystem)) error {
		pages := fsx.NewDescribeFileSystemsPaginator(v.account.fsx(), &fsx.DescribeFileSystemsInput{FileSystemIds: ids})
		return eachPage(ctx, pages, func(page *fsx.DescribeFileSystemsOutput) {
			for _, each := range page.FileSystems {
				system := facts.FileSystem{
					Type: string(each.FileSystemType), DNSName: aws.ToString(each.DNSName),
					VPC: aws.ToString(each.VpcId), Subnets: each.SubnetIds, Interfaces: each.NetworkInterfaceIds,
				}
				if lustre := each.LustreConfiguration; lustre != nil {
					system.MountName = aws.ToString(lustre.MountName)
				}
				found(each.FileSystemId, system)
			}
		})
	})
}

// FileCache describes a File Cache.
func (v *View) FileCache(id string) (facts.FileCache, error) {
	about := topic{"File Cache", "fsx:DescribeFileCaches"}
	return batched(v, about, id, func(ctx context.Context, ids []string, found func(*string, facts.FileCache)) error {
		pages := fsx.NewDescribeFileCachesPaginator(v.account.fsx(), &fsx.DescribeFileCachesInput{FileCacheIds: ids})
		return eachPage(ctx, pages, func(page *fsx.DescribeFileCachesOutput) {
			for _, each := range page.FileCaches {
				cache := facts.FileCache{
					Type: string(each.FileCacheType), DNSName: aws.ToString(each.DNSName),
					VPC: aws.ToString(each.VpcId), Subnets: each.SubnetIds, Interfaces: each.NetworkInterfaceIds,
				}
				if lustre := each.LustreConfiguration; lustre != nil {
					cache.MountName = aws.ToString(lustre.MountName)
				}
				found(each.FileCacheId, cache)
			}
		})
	})
}

// FsxVolume describes a volume of ONTAP or OpenZFS.
func (v *View) FsxVolume(id string) (facts.FsxVolume, error) {
	about := topic{"FSx volume", "fsx:DescribeVolumes"}
	return batched(v, about, id, func(ctx context.Context, ids []string, found func(*string, facts.FsxVolume)) error {
		pages := fsx.NewDescribeVolumesPaginator(v.account.fsx(), &fsx.DescribeVolumesInput{VolumeIds: ids})
		return eachPage(ctx, pages, func(page *fsx.DescribeVolumesOutput) {
			for _, each := range page.Volumes {
				volume := facts.FsxVolume{FileSystem: aws.ToString(each.FileSystemId)}
				if ontap := each.OntapConfiguration; ontap != nil {
					volume.JunctionPath, volume.StorageMachine = aws.ToString(ontap.JunctionPath), aws.ToString(ontap.StorageVirtualMachineId)
				}
				if zfs := each.OpenZFSConfiguration; zfs != nil {
					volume.VolumePath = aws.ToString(zfs.VolumePath)
				}
				found(each.VolumeId, volume)
			}
		})
	})
}

func (v *View) storageMachine(id string) (facts.StorageMachine, error) {
	about := topic{"storage virtual machine", "fsx:DescribeStorageVirtualMachines"}
	return batched(v, about, id, func(ctx context.Context, ids []string, found func(*string, facts.StorageMachine)) error {
		input := &fsx.DescribeStorageVirtualMachinesInput{StorageVirtualMachineIds: ids}
		return eachPage(ctx, fsx.NewDescribeStorageVirtualMachinesPaginator(v.account.fsx(), input), func(page *fsx.DescribeStorageVirtualMachinesOutput) {
			for _, each := range page.StorageVirtualMachines {
				var machine facts.StorageMachine
				if each.Endpoints != nil && each.Endpoints.Nfs != nil {
					machine.DNSName = aws.ToString(each.Endpoints.Nfs.DNSName)
				}
				found(each.StorageVirtualMachineId, machine)
			}
		})
	})
}

// Backup returns an error unless an FSx backup exists.
func (v *View) Backup(id string) error {
	return exists(v, topic{"FSx backup", "fsx:DescribeBackups"}, id, func(ctx context.Context) (any, error) {
		out, err := v.account.fsx().DescribeBackups(ctx, &fsx.DescribeBackupsInput{BackupIds: []string{id}})
		if err == nil && len(out.Backups) == 0 {
			err = ErrMissing
		}
		return out, err
	})
}
