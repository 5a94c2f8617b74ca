package validate

import (
	"fmt"
	"slices"
	"strings"

	"clusterform/internal/document"
)

// The Slurm settings that the cluster writes itself.
const (
	ownGlobalSettings = `Epilog GresTypes LaunchParameters Prolog ReconfigFlags ResumeFailProgram ResumeProgram ResumeTimeout
		SlurmctldHost SlurmctldLogFile SlurmctldParameters SlurmdLogFile SlurmUser SuspendExcNodes SuspendProgram SuspendTime
		TaskPlugin TreeWidth`
	ownAccountingSettings = "AccountingStorageHost AccountingStoragePort AccountingStorageType AccountingStorageUser JobAcctGatherType"
	ownPartitionSettings  = "Nodes OverSubscribe PartitionName ResumeTimeout State SuspendTime"
	ownNodeSettings       = "CPUs Gres NodeAddr NodeHostname NodeName State Weight"
)

func managedSlurmSettings(c *check) {
	refuse := func(path string, custom *document.Node, own string) {
		if custom == nil {
			return
		}
		for _, setting := range custom.Fields {
			if slices.ContainsFunc(strings.Fields(own), func(key string) bool { return strings.EqualFold(key, setting.Key) }) {
				c.fail(path+"."+setting.Key, "ParallelCluster manages this Slurm setting: remove it")
			}
		}
	}
	settings, own := &c.Config.Scheduling.SlurmSettings, ownGlobalSettings
	if settings.Database != nil {
		own += " " + ownAccountingSettings
	}
	for i, line := range settings.CustomSlurmSettings {
		// A line of several keys defines a partition or nodes of the user's own.
		if len(line.Fields) == 1 {
			refuse(settings.Path(fmt.Sprintf("CustomSlurmSettings[%d]", i)), line, own)
		}
	}
	ownOfNodes := ownNodeSettings
	if !c.since("3.14.1") {
		ownOfNodes += " Features"
	}
	for _, queue := range queues(c.Config) {
		refuse(queue.Path("CustomSlurmSettings"), queue.CustomSlurmSettings, ownPartitionSettings)
		for _, r := range resourcesOf(queue) {
			refuse(r.Path("CustomSlurmSettings"), r.CustomSlurmSettings, ownOfNodes)
		}
	}
}

func customNodeNames(c *check) {
	settings := &c.Config.Scheduling.SlurmSettings
	for i, line := range settings.CustomSlurmSettings {
		for _, setting := range line.Fields {
			if name := setting.Value.Scalar(); strings.EqualFold(setting.Key, "NodeName") && (strings.Contains(name, "-st-") || strings.Contains(name, "-dy-")) {
				c.fail(settings.Path(fmt.Sprintf("CustomSlurmSettings[%d]", i), setting.Key),
					"ParallelCluster would treat %s as nodes that it manages: leave -st- and -dy- out of the name", name)
			}
		}
	}
}

func settingsOrIncludeFile(c *check) {
	if settings := &c.Config.Scheduling.SlurmSettings; len(settings.CustomSlurmSettings) > 0 && settings.CustomSlurmSettingsIncludeFile != "" {
		c.fail(settings.Path("CustomSlurmSettingsIncludeFile"), "it cannot be combined with CustomSlurmSettings: move those into the file, or remove it")
	}
}

func nodePriorities(c *check) {
	for _, queue := range queues(c.Config) {
		dynamic := slices.DeleteFunc(resourcesOf(queue), func(r resource) bool { return r.MaxCount <= r.MinCount })
		if len(dynamic) == 0 {
			continue
		}
		first := slices.MinFunc(dynamic, func(a, b resource) int { return a.DynamicNodePriority - b.DynamicNodePriority })
		for _, r := range resourcesOf(queue) {
			if r.MinCount > 0 && r.StaticNodePriority >= first.DynamicNodePriority {
				c.warn(r.Path("StaticNodePriority"), "Slurm may start dynamic nodes of %s while these static ones are idle: give a number below %d", first.Name, first.DynamicNodePriority)
			}
		}
	}
}
