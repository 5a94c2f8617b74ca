package validate

import (
	"slices"
	"strings"

	"clusterform/internal/config"
)

func lustres(cluster *config.Cluster) (all []*config.LustreSettings) {
	for _, storage := range storages(cluster, config.FSxLustre) {
		all = append(all, storage.Lustre)
	}
	return all
}

func isPersistent(fs *config.LustreSettings) bool {
	return strings.HasPrefix(fs.DeploymentType, "PERSISTENT")
}

// capacitiesOf returns the sizes in GiB that a file system comes in: multiples of step, and some smaller ones.
// The step is 0 where other settings are wrong.
func capacitiesOf(fs *config.LustreSettings) (small []int, step int) {
	switch {
	case fs.DeploymentType == "SCRATCH_1":
		return []int{1200, 2400}, 3600
	case fs.DeploymentType == "PERSISTENT_1" && fs.StorageType == "HDD":
		return nil, map[int]int{12: 6000, 40: 1800}[orZero(fs.PerUnitStorageThroughput)]
	default:
		return []int{1200}, 2400
	}
}

func lustreCapacity(c *check) {
	for _, fs := range lustres(c.Config) {
		small, step := capacitiesOf(fs)
		switch size, path := orZero(fs.StorageCapacity), fs.Path("StorageCapacity"); {
		case fs.FileSystemID != "" || fs.BackupID != "":
		case size == 0:
			c.fail(path, "a new file system needs a storage capacity: give it in GiB")
		case step != 0 && size%step != 0 && !slices.Contains(small, size):
			c.fail(path, "a %s file system cannot have %d GiB: choose among %s, and further multiples of %d",
				fs.DeploymentType, size, listed(append(small, step, 2*step)), step)
		}
	}
}

func lustreStorageType(c *check) {
	ssdThroughputs := map[string][]int{"PERSISTENT_1": {50, 100, 200}, "PERSISTENT_2": {125, 250, 500, 1000}}
	for _, fs := range lustres(c.Config) {
		throughput, throughputPath := orZero(fs.PerUnitStorageThroughput), fs.Path("PerUnitStorageThroughput")
		if fs.StorageType == "HDD" {
			if fs.DeploymentType != "PERSISTENT_1" {
				c.fail(fs.Path("StorageType"), "HDD storage needs PERSISTENT_1: set that DeploymentType, or use SSD")
			}
			if throughput != 12 && throughput != 40 {
				c.fail(throughputPath, "HDD storage has a throughput of 12 or 40 MB/s/TiB: give one of those")
			}
			continue
		}
		if fs.DriveCacheType != "" {
			c.fail(fs.Path("DriveCacheType"), "only HDD has a drive cache: remove it")
		}
		switch valid := ssdThroughputs[fs.DeploymentType]; {
		case throughput == 0 || slices.Contains(valid, throughput):
		case valid == nil:
			c.fail(throughputPath, "this DeploymentType takes no throughput: remove it")
		default:
			c.fail(throughputPath, "%s on SSD does not support a throughput of %d: choose among %s", fs.DeploymentType, throughput, listed(valid))
		}
	}
}

// needs fails each of the keys that is in effect, because what it depends on is not.
func (c *check) needs(fs *config.LustreSettings, advice string, keys ...string) {
	for _, key := range keys {
		if value := fs.Source().Get(key).Scalar(); value != "" && value != "0" {
			c.fail(fs.Path(key), "%s, or remove it", advice)
		}
	}
}

const needsPersistence = "it is for persistent file systems: set DeploymentType to PERSISTENT_1 or PERSISTENT_2"

func lustrePersistence(c *check) {
	for _, fs := range lustres(c.Config) {
		if !isPersistent(fs) {
			c.needs(fs, needsPersistence, "KmsKeyId", "PerUnitStorageThroughput")
		} else if orZero(fs.PerUnitStorageThroughput) == 0 {
			c.fail(fs.Path("PerUnitStorageThroughput"), "a %s file system needs a throughput: give it in MB/s/TiB", fs.DeploymentType)
		}
	}
}

func lustreBackups(c *check) {
	const retention = "AutomaticBackupRetentionDays"
	for _, fs := range lustres(c.Config) {
		if orZero(fs.AutomaticBackupRetentionDays) == 0 {
			c.needs(fs, "automatic backups are off: set "+retention, "DailyAutomaticBackupStartTime", "CopyTagsToBackups")
			continue
		}
		if !isPersistent(fs) {
			c.needs(fs, needsPersistence, retention)
		}
		if fs.ImportPath+fs.ExportPath+fs.AutoImportPolicy != "" || fs.ImportedFileChunkSize != nil {
			c.fail(fs.Path(retention), "FSx does not back up a file system that is linked to S3: remove it, or the import and export settings")
		}
	}
}

func lustreBackupExists(p *probe) {
	for _, fs := range lustres(p.Config) {
		if fs.BackupID != "" {
			p.found(fs.Path("BackupId"), p.aws.Backup(fs.BackupID))
		}
	}
}

func newLustreInOneSubnet(c *check) {
	var subnets []field
	for _, queue := range queues(c.Config) {
		subnets = append(subnets, subnetsOf(queue)...)
	}
	subnets, _ = firsts(subnets)
	for _, storage := range storages(c.Config, config.FSxLustre) {
		if storage.Managed() && len(subnets) > 1 {
			c.fail(storage.Path(), "a new file system is in one subnet, and the queues use %d: put them all in one, or give the FileSystemId of an existing one", len(subnets))
		}
	}
}
