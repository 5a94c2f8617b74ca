package validate

import "clusterform/internal/config"

func storageCounts(c *check) {
	type kind struct {
		name string
		most int
	}
	kindOf := func(storage *config.SharedStorage) kind {
		switch {
		case storage.EBS != nil && storage.EBS.RAID != nil:
			return kind{"RAID arrays", 1}
		case storage.EBS != nil:
			return kind{"EBS volumes", 5}
		case storage.EFS != nil && storage.Managed():
			return kind{"new EFS file systems", 1}
		case storage.EFS != nil:
			return kind{"existing EFS file systems", 20}
		case storage.Managed():
			return kind{"new FSx file systems", 1}
		default:
			return kind{"existing FSx file systems, volumes and caches", 20}
		}
	}
	counts := map[kind]int{}
	for i := range c.Config.SharedStorage {
		storage := &c.Config.SharedStorage[i]
		k := kindOf(storage)
		if counts[k]++; counts[k] == k.most+1 {
			c.fail(storage.Path(), "a cluster's %s are limited to %d: remove some", k.name, k.most)
		}
	}
}

func deletionPolicies(c *check) {
	for _, storage := range c.Config.SharedStorage {
		switch storage.DeletionPolicy() {
		case config.Delete:
			c.inform(storage.Path(), "%s and its data are deleted with the cluster: set its DeletionPolicy to Retain to keep them", storage.Name)
		case config.Retain:
			c.inform(storage.Path(), "%s is retained when the cluster is deleted: delete it yourself when you are done with it", storage.Name)
		}
	}
}

func internalEFSSettings(c *check) {
	if head := &c.Config.HeadNode; head.SharedStorageEFSSettings.Present() && head.SharedStorageType != config.EFS {
		c.fail(head.SharedStorageEFSSettings.Path(), "the head node shares its files from %s: set SharedStorageType to Efs, or remove these settings", head.SharedStorageType)
	}
}

// storageKey returns the KMS key of some storage, if it has one, and whether it is encrypted.
func storageKey(storage config.SharedStorage) (key []field, encrypted bool) {
	switch {
	case storage.EBS != nil:
		return fieldOf(storage.EBS.Section, "KmsKeyId", storage.EBS.KMSKeyID), storage.EBS.Encrypted
	case storage.EFS != nil:
		return fieldOf(storage.EFS.Section, "KmsKeyId", storage.EFS.KMSKeyID), storage.EFS.Encrypted
	case storage.Lustre != nil:
		return fieldOf(storage.Lustre.Section, "KmsKeyId", storage.Lustre.KMSKeyID), true
	default:
		return nil, false
	}
}

func keyNeedsEncryption(c *check) {
	for _, storage := range c.Config.SharedStorage {
		if key, encrypted := storageKey(storage); key != nil && !encrypted {
			c.fail(key[0].path, "the storage is not encrypted: set Encrypted to true, or remove the key")
		}
	}
}

func kmsKeysExist(p *probe) {
	for _, storage := range p.Config.SharedStorage {
		if key, _ := storageKey(storage); key != nil {
			p.found(key[0].path, p.aws.KMSKey(key[0].value))
		}
	}
}
