package modeltest

import (
	"fmt"
	"slices"
	"strconv"

	"clusterform/internal/localcloud"
	"clusterform/internal/release"
)

const password = "hunter2-s3cret"

// config is the part of a cluster's config that varies.
type config struct {
	// Comment can change at any time. MaxCount can grow, and a queue be added, while the fleet runs. Disk cannot change.
	Comment, MaxCount, Disk int
	InstanceType            string
	SecondQueue, Storage    bool
	Typo                    bool
}

func (c config) json() string {
	queue := func(name string) string {
		return fmt.Sprintf(`{"Name":%q,"Networking":{"SubnetIds":["subnet-0123456a"]},"ComputeResources":[{"Name":"c","InstanceType":%q,"MaxCount":%d}]}`,
			name, c.InstanceType, c.MaxCount)
	}
	queues, top := queue("first"), ""
	if c.SecondQueue {
		queues += "," + queue("second")
	}
	if c.Storage {
		top = `"SharedStorage":[{"Name":"data","MountDir":"/data","StorageType":"Efs"}],`
	}
	if c.Typo {
		top += `"Imagee":{},`
	}
	return fmt.Sprintf(`{%s"Image":{"Os":"alinux2023"},"HeadNode":{"InstanceType":"c5.xlarge","Networking":{"SubnetId":"subnet-0123456a"},`+
		`"LocalStorage":{"RootVolume":{"Size":%d}},"CustomActions":{"OnNodeUpdated":{"Script":"s3://scripts/join.sh","Args":[%q]}}},`+
		`"Scheduling":{"Scheduler":"slurm","SlurmSettings":{"CustomSlurmSettings":[{"Comment":%d}]},"SlurmQueues":[%s]}}`,
		top, c.Disk, password, c.Comment, queues)
}

// needsStop reports whether only a stopped fleet can take the change.
func (c config) needsStop(from config) bool {
	return c.MaxCount < from.MaxCount || c.InstanceType != from.InstanceType || from.SecondQueue && !c.SecondQueue || c.Storage != from.Storage
}

// properties are a resource's.
type properties struct {
	Name, Version, Timeout string
	Config                 config
	InS3                   bool
	// Keys is where the copies go, or "" for the default.
	Keys                                                       string
	DeletionPolicy, OnBlockedRollback, Adopt                   string
	StopFleetForUpdate, AllowReplacement, AllowStorageDeletion bool
}

func (p properties) keys() []string {
	stem := p.Keys
	if stem == "" {
		stem = localcloud.Region + "/" + p.Name + "/ParallelClusterConfig"
	}
	return []string{stem + ".json", stem + ".yml"}
}

// render uses "", which counts as absent, for what is not set.
func (p properties) render(logicalID string) map[string]any {
	rendered := map[string]any{
		"ClusterName": p.Name, "Version": p.Version, "SuppressValidators": []string{"ALL"}, "AdoptExisting": p.Adopt,
		"ServiceTimeout": p.Timeout, "DeletionPolicy": p.DeletionPolicy, "OnBlockedRollback": p.OnBlockedRollback,
		"StopFleetForUpdate": strconv.FormatBool(p.StopFleetForUpdate), "AllowReplacement": strconv.FormatBool(p.AllowReplacement),
		"AllowStorageDeletion": strconv.FormatBool(p.AllowStorageDeletion),
	}
	if p.Keys != "" {
		rendered["ParallelClusterConfigJsonS3Key"], rendered["ParallelClusterConfigYamlS3Key"] = p.keys()[0], p.keys()[1]
	}
	if p.InS3 {
		rendered["ConfigS3Uri"], rendered["Revision"] = "s3://"+localcloud.ConfigBucket+"/sources/"+logicalID, fmt.Sprint(p.Config)
	} else {
		rendered["ParallelClusterConfigJson"] = p.Config.json()
	}
	return rendered
}

func (l *life) newProperties() properties {
	p := properties{
		Config: config{Comment: l.random.IntN(1000), MaxCount: 10, Disk: 100, InstanceType: "c5.large", Storage: l.chance(4), Typo: l.chance(15)},
		InS3:   l.chance(3),
	}
	l.rename(&p)
	l.editKeys(&p)
	l.editConsent(&p)
	return p
}

func (l *life) rename(p *properties) {
	names := []string{"alpha", "beta", "gamma", "delta", "omega"}
	for _, name := range names {
		// Clusters that were retained, or whose clean-up failed, are the interesting ones.
		if c := l.named(name); c != nil && c.owner == "" {
			names = append(names, slices.Repeat([]string{name}, 8)...)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == p.Name })
	p.Name, p.Version, p.Adopt = pick(l, names...), pick(l, append(release.Versions(), "")...), pick(l, "", "", "", "true")
	if existing := l.named(p.Name); existing != nil {
		p.Version, p.Adopt = "", pick(l, "", "true", "true", "Required")
		if p.Config = existing.config; l.chance(2) {
			l.editConfig(&p.Config)
		}
	}
}

func (l *life) editKeys(p *properties) { p.Keys = pick(l, "", "shared/a", "shared/a", "shared/b") }

func (l *life) editConsent(p *properties) {
	p.DeletionPolicy, p.OnBlockedRollback = pick(l, "", "", "Delete", "Retain", "Retain"), pick(l, "", "Fail", "StopFleet", "Keep")
	p.StopFleetForUpdate, p.AllowReplacement, p.AllowStorageDeletion = !l.chance(3), !l.chance(3), l.chance(2)
}

func (l *life) editConfig(c *config) {
	switch l.random.IntN(12) {
	case 0, 1:
		c.Comment++
	case 2, 3, 4:
		c.MaxCount += 10
	case 5, 6:
		c.SecondQueue = !c.SecondQueue
	case 7:
		c.InstanceType = pick(l, "c5.large", "c5.xlarge", "c5.2xlarge")
	case 8, 9:
		c.Storage = !c.Storage
	case 10:
		c.Disk += 100
	default:
		c.Typo = true
	}
}

// edited returns properties that differ, since CloudFormation sends no Update otherwise.
func (l *life) edited(old properties) properties {
	old.Timeout = ""
	p := old
	for p == old || l.chance(3) {
		switch l.random.IntN(10) {
		case 0, 1:
			l.rename(&p)
		case 2:
			l.editKeys(&p)
		case 3:
			p.InS3 = !p.InS3
		case 4, 5:
			l.editConsent(&p)
		default:
			l.editConfig(&p.Config)
		}
	}
	return p
}
