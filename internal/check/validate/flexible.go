package validate

import (
	"slices"

	"clusterform/internal/config"
)

// differing returns the first instance type, and one that a measure tells apart from it.
func differing[T comparable](types []described, measure func(described) T) (first, other described, differ bool) {
	for _, t := range types {
		if measure(t) != measure(types[0]) {
			return types[0], t, true
		}
	}
	return first, other, false
}

// mustAgree is for what Slurm knows once for all the nodes of a compute resource.
func mustAgree[T comparable](p *probe, r resource, what string, measure func(described) T) {
	if first, other, differ := differing(p.typesOf(r), measure); differ {
		p.fail(other.path, "%s and %s differ in %s, %v against %v: give each a compute resource of its own",
			other.value, first.value, what, measure(other), measure(first))
	}
}

func sameCPUs(p *probe) {
	for _, r := range resources(p.Config) {
		if r.DisableSimultaneousMultithreading {
			mustAgree(p, r, "cores", func(t described) int { return t.Cores })
		} else {
			mustAgree(p, r, "vCPUs", func(t described) int { return t.VCPUs })
		}
	}
}

func sameAccelerators(p *probe) {
	for _, r := range resources(p.Config) {
		mustAgree(p, r, "NVIDIA GPUs", described.NvidiaGPUs)
		mustAgree(p, r, "GPU manufacturer", func(t described) string { return manufacturerOf(t.GPUs) })
		mustAgree(p, r, "AWS inference accelerators", described.AWSAccelerators)
		mustAgree(p, r, "inference accelerator manufacturer", func(t described) string { return manufacturerOf(t.Accelerators) })
	}
}

func sameNetworkCards(p *probe) {
	for _, r := range resources(p.Config) {
		if _, _, differ := differing(p.typesOf(r), func(t described) int { return len(t.NetworkCards) }); differ {
			p.warn(r.Path("Instances"), "the types differ in network cards, and every node will use only %d: split the compute resource to use them all",
				len(p.cardsOf(r)))
		}
		if p.since("3.15.0") {
			p.sameEFAInterfaces(r)
		}
	}
}

func (p *probe) sameEFAInterfaces(r resource) {
	types := p.typesOf(r)
	if _, _, differ := differing(types, func(t described) int { return t.MaxEFAInterfaces }); differ {
		p.warn(r.Path("Instances"), "the types differ in their number of EFA interfaces, and every node will get the lowest: split the compute resource to use them all")
	}
	if first, other, differ := differing(types, func(t described) bool { return t.MaxEFAInterfaces == len(t.NetworkCards) }); differ {
		p.warn(r.Path("Instances"), "only one of %s and %s has EFA on its first network card, so the interfaces cannot suit both: split the compute resource",
			first.value, other.value)
	}
}

func mixedTypesInPlacementGroup(c *check) {
	for _, r := range resources(c.Config) {
		if types, _ := firsts(r.types()); len(types) > 1 && r.placement().Used() {
			c.warn(r.Path("Instances"), "a placement group that mixes instance types often gets InsufficientInstanceCapacity: keep to one type, or do without the group")
		}
	}
}

func similarMemory(p *probe) {
	const harmlessMiB = 4096
	if !p.Config.Scheduling.SlurmSettings.EnableMemoryBasedScheduling {
		return
	}
	for _, r := range resources(p.Config) {
		types := slices.DeleteFunc(p.typesOf(r), func(t described) bool { return t.MemoryMiB == 0 })
		if len(types) < 2 {
			continue
		}
		least, most := slices.MinFunc(types, byMemory), slices.MaxFunc(types, byMemory)
		if unused := most.MemoryMiB - least.MemoryMiB; unused > harmlessMiB && unused*5 > least.MemoryMiB {
			p.warn(most.path, "Slurm will count only the %d MiB of %s, and leave %d MiB of %s unused: give it a compute resource of its own",
				least.MemoryMiB, least.value, unused, most.value)
		}
	}
}

func allocationStrategy(c *check) {
	allowed := map[string][]string{
		config.OnDemand: {"lowest-price", "prioritized"},
		config.Spot:     {"lowest-price", "capacity-optimized", "price-capacity-optimized", "capacity-optimized-prioritized"},
	}
	for _, r := range resources(c.Config) {
		queue := r.queue
		switch strategies := allowed[queue.CapacityType]; {
		case !r.Flexible() || queue.AllocationStrategy == "" || slices.Contains(strategies, queue.AllocationStrategy):
		case queue.CapacityType == config.CapacityBlock:
			c.fail(queue.Path("AllocationStrategy"), "a Capacity Block takes no allocation strategy: remove it")
		default:
			c.fail(queue.Path("AllocationStrategy"), "%s is not valid for %s: choose among %s", queue.AllocationStrategy, queue.CapacityType, listed(strategies))
		}
	}
}
