package validate

import (
	"slices"
	"strings"

	"clusterform/internal/config"
	"clusterform/internal/facts"
)

// typeExists reports an instance type that the region does not offer.
func (p *probe) typeExists(name field) (facts.InstanceType, bool) {
	instanceType, err := p.aws.InstanceType(name.value)
	offered := p.aws.Offered(name.value)
	return instanceType, p.found(name.path, err) && p.found(name.path, offered)
}

// typesExist leaves those of the compute resources to imageFitsType.
func typesExist(p *probe) {
	head := &p.Config.HeadNode
	p.typeExists(field{head.InstanceType, head.Path("InstanceType")})
	for _, pool := range p.Config.LoginNodes.Pools {
		p.typeExists(field{pool.InstanceType, pool.Path("InstanceType")})
	}
}

func oneArchitecture(p *probe) {
	head, known := p.headNodeType()
	for _, r := range resources(p.Config) {
		for _, t := range p.typesOf(r) {
			if known && t.Architecture != head.Architecture {
				p.fail(t.path, "%s is not %s, as the head node is: use one architecture for the whole cluster", t.value, head.Architecture)
			}
		}
	}
}

func acceleratorDrivers(p *probe) {
	for _, r := range resources(p.Config) {
		for _, t := range p.typesOf(r) {
			lacksDriver := func(devices []facts.Device, supported string) {
				if manufacturer := manufacturerOf(devices); len(devices) > 0 && !strings.EqualFold(manufacturer, supported) {
					p.warn(t.path, "the official AMIs have no driver for the %s devices of %s: to use them, set a CustomAmi that has one", manufacturer, t.value)
				}
			}
			lacksDriver(t.GPUs, "NVIDIA")
			lacksDriver(t.Accelerators, "AWS")
		}
	}
}

func manufacturerOf(devices []facts.Device) string {
	if len(devices) == 0 {
		return "none"
	}
	return devices[0].Manufacturer
}

func memoryIsKnown(p *probe) {
	if !p.Config.Scheduling.SlurmSettings.EnableMemoryBasedScheduling {
		return
	}
	for _, r := range resources(p.Config) {
		for _, t := range p.typesOf(r) {
			if t.MemoryMiB == 0 {
				p.fail(t.path, "the memory of %s is not known: choose another type, or set EnableMemoryBasedScheduling to false", t.value)
			}
		}
	}
}

func positiveMemory(c *check) {
	for _, r := range resources(c.Config) {
		if r.SchedulableMemory != nil && *r.SchedulableMemory < 1 {
			c.fail(r.Path("SchedulableMemory"), "%d MiB is too little for any job: give 1 or more, or leave it out", *r.SchedulableMemory)
		}
	}
}

func memoryFitsType(p *probe) {
	for _, r := range resources(p.Config) {
		types := p.typesOf(r)
		if r.SchedulableMemory == nil || len(types) == 0 {
			continue
		}
		smallest := slices.MinFunc(types, byMemory)
		switch path, wanted := r.Path("SchedulableMemory"), *r.SchedulableMemory; {
		case smallest.MemoryMiB == 0:
			p.warn(path, "the memory of %s is not known, so Slurm will count 1 MiB: choose another type", smallest.value)
		case wanted > smallest.MemoryMiB:
			p.fail(path, "%s has only %d MiB: give no more than that", smallest.value, smallest.MemoryMiB)
		case wanted < smallest.MemoryMiB*95/100:
			p.inform(path, "jobs get %d of the %d MiB of %s: leave it out to give them 95%%", wanted, smallest.MemoryMiB, smallest.value)
		}
	}
}

func byMemory(a, b described) int { return a.MemoryMiB - b.MemoryMiB }

func headNodeMemory(p *probe) {
	const baseGiB, nodesPerGiB, enoughGiB = 0.6, 25, 16
	head, known := p.headNodeType()
	size := fleetSize(p.Config)
	has, needs := float64(head.MemoryMiB)/1024, min(baseGiB+float64(size)/nodesPerGiB, enoughGiB)
	if known && has < needs {
		p.fail(p.Config.HeadNode.Path("InstanceType"), "managing %d compute nodes takes %.2f GiB of memory, and %s has %g: choose a larger type, or lower MaxCount",
			size, needs, p.Config.HeadNode.InstanceType, has)
	}
}

func nodeCounts(c *check) {
	for _, r := range resources(c.Config) {
		switch block := r.queue.CapacityType == config.CapacityBlock; {
		case block && (r.MinCount != r.MaxCount || r.MinCount == 0):
			c.fail(r.Path("MinCount"), "the nodes of a Capacity Block are static: give MinCount and MaxCount the same value, 1 or more")
		case r.MinCount > r.MaxCount:
			c.fail(r.Path("MinCount"), "%d is more than MaxCount, which is %d: lower it, or raise MaxCount", r.MinCount, r.MaxCount)
		}
	}
}

func blockHasReservation(c *check) {
	for _, r := range resources(c.Config) {
		if r.queue.CapacityType == config.CapacityBlock && r.reservation().CapacityReservationID == "" {
			c.fail(r.Path("CapacityReservationTarget"), "the queue is a CAPACITY_BLOCK: give the block's CapacityReservationId here or on the queue")
		}
	}
}

func capacityTypeIsSupported(p *probe) {
	classes := map[string]string{config.OnDemand: "on-demand", config.Spot: "spot", config.CapacityBlock: "capacity-block"}
	for _, r := range resources(p.Config) {
		for _, t := range p.typesOf(r) {
			switch class := classes[r.queue.CapacityType]; {
			case len(t.UsageClasses) == 0:
				p.warn(t.path, "EC2 lists no SupportedUsageClasses for %s: make sure that it supports %s", t.value, class)
			case !slices.Contains(t.UsageClasses, class):
				p.fail(t.path, "%s supports the usage classes %s, not %s: change the type, or the queue's CapacityType", t.value, listed(t.UsageClasses), class)
			}
		}
	}
}
