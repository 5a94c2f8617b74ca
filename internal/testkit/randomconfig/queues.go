package randomconfig

import (
	"fmt"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

// queueTraits is what the compute resources of one queue must agree with.
type queueTraits struct {
	capacityType      string
	oneZone, flexible bool
	// reserved says that the queue as a whole targets a capacity reservation.
	reserved bool
}

func (m *mixer) queue(i, mostResources int) any {
	zones := []any{subnets[0]}
	if !m.oneSubnet {
		zones = some(m, 3, subnets...)
	}
	q := queueTraits{capacityType: pick(m, config.OnDemand, config.OnDemand, config.Spot), oneZone: len(zones) == 1}
	q.flexible = !q.oneZone || m.chance(0.3)
	if m.canReserve(q) && m.chance(0.2) {
		q.reserved, q.capacityType = true, pick(m, config.OnDemand, config.OnDemand, config.CapacityBlock)
	}
	name := fmt.Sprint(pick(m, "batch", "gpu-", "debug"), i)
	return section(
		"Name", name,
		"CapacityType", when(q.capacityType != config.OnDemand || m.chance(0.2), q.capacityType),
		"AllocationStrategy", when(q.flexible, m.maybe(0.5, m.allocationStrategy(q))),
		"CapacityReservationTarget", when(q.reserved, m.reservation(q)),
		"JobExclusiveAllocation", m.flag(0.15),
		"Networking", m.networking(
			"SubnetIds", zones,
			"AssignPublicIp", m.flag(0.2),
			"PlacementGroup", m.placementGroup(q),
		),
		"ComputeSettings", m.maybe(0.3, section("LocalStorage", m.localStorage())),
		"CustomActions", m.maybe(0.25, m.actions("OnNodeStart", "OnNodeConfigured")),
		"Iam", m.maybe(0.35, m.nodeIAM(name, m.s3Access())),
		"Image", m.maybe(0.15, section("CustomAmi", m.hardware.ami)),
		"HealthChecks", m.healthChecks(),
		"CustomSlurmSettings", m.maybe(0.2, section("MaxTime", "1-00:00:00", "PriorityTier", m.maybe(0.5, 2))),
		"Tags", m.maybe(0.25, m.tags("queue")),
		"ComputeResources", m.computeResources(q, m.between(1, mostResources)),
	)
}

func (m *mixer) canReserve(q queueTraits) bool {
	return m.hardware.reserved != "" && m.oneSubnet && q.capacityType == config.OnDemand
}

func (m *mixer) allocationStrategy(q queueTraits) any {
	switch q.capacityType {
	case config.Spot:
		return pick(m, "lowest-price", "capacity-optimized", "price-capacity-optimized", "capacity-optimized-prioritized")
	case config.OnDemand:
		return pick(m, "lowest-price", "prioritized")
	default:
		return nil
	}
}

func (m *mixer) reservation(q queueTraits) *document.Node {
	if q.capacityType == config.OnDemand && m.random.IntN(3) == 0 {
		return section("CapacityReservationResourceGroupArn", m.arn("resource-groups", "group/reserved"))
	}
	return section("CapacityReservationId", m.id("cr"))
}

func (m *mixer) placementGroup(q queueTraits) any {
	return when(q.oneZone, m.maybe(0.3, pick(m,
		section("Enabled", true),
		section("Enabled", true),
		section("Enabled", false),
		section("Name", "tight"),
		section("Enabled", true, "Id", "rack"),
	)))
}

func (m *mixer) healthChecks() any {
	return m.maybe(0.15, section("Gpu", section("Enabled", m.random.IntN(3) > 0)))
}

func (m *mixer) computeResources(q queueTraits, count int) []any {
	return several(count, func(i int) any {
		least := pick(m, 0, 0, 1, 2)
		most := least + pick(m, 1, 4, 20)
		if q.capacityType == config.CapacityBlock {
			least, most = 2, 2
		}
		resource := section("Name", fmt.Sprint(pick(m, "nodes", "big-"), i))
		return extend(extend(resource, m.instances(q)...),
			"MinCount", when(least > 0 || m.chance(0.3), least),
			"MaxCount", when(least > 0 || m.chance(0.7), most),
			"SpotPrice", when(q.capacityType == config.Spot, m.maybe(0.5, pick(m, 0.25, 1.5, 3))),
			"DisableSimultaneousMultithreading", m.flag(0.25),
			"SchedulableMemory", m.maybe(0.1, 3500),
			"StaticNodePriority", m.maybe(0.1, m.between(1, 100)),
			"DynamicNodePriority", m.maybe(0.1, m.between(200, 5000)),
			"Networking", section("PlacementGroup", m.placementGroup(q)),
			"HealthChecks", m.healthChecks(),
			"CustomSlurmSettings", m.maybe(0.15, section("Port", 6820, "Features", m.maybe(0.3, "fast,ssd"))),
			"Tags", m.maybe(0.2, m.tags("nodes")),
			"LaunchTemplateOverrides", m.since("3.15.0", 0.08, func() any {
				return section("LaunchTemplateId", m.id("lt"), "Version", m.between(1, 3))
			}),
		)
	})
}

// instances returns the keys and values that choose a compute resource's hardware.
func (m *mixer) instances(q queueTraits) []any {
	types, extras := []any{pick(m, m.hardware.general...)}, []any(nil)
	switch {
	case q.reserved:
		types = []any{m.hardware.reserved}
	case m.canReserve(q) && m.chance(0.15):
		target := m.reservation(q)
		types, extras = []any{m.hardware.reserved}, []any{"CapacityReservationTarget", target}
		if target.Get("CapacityReservationId") != nil && !q.flexible && m.random.IntN(2) == 0 {
			return extras // the reservation gives the type
		}
	case q.oneZone && m.chance(0.35):
		types = []any{pick(m, m.hardware.efa...)}
		extras = []any{"Efa", section("Enabled", m.flag(1), "GdrSupport", m.flag(0.15))}
	case q.flexible:
		types = some(m, 3, m.hardware.alike...)
	}
	if !q.flexible {
		return append([]any{"InstanceType", types[0]}, extras...)
	}
	instances := several(len(types), func(i int) any { return section("InstanceType", types[i]) })
	return append([]any{"Instances", instances}, extras...)
}
