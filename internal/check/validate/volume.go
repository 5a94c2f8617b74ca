package validate

import "clusterform/internal/config"

// volumeLimits is what EBS allows a volume type. Sizes are in GiB. A type without IOPS limits takes no Iops.
type volumeLimits struct{ leastSize, mostSize, leastIOPS, mostIOPS, iopsPerGiB int }

func limitsOf(volumeType string) (limits volumeLimits, known bool) {
	const tib = 1024
	switch volumeType {
	case "standard":
		return volumeLimits{leastSize: 1, mostSize: tib}, true
	case "gp2":
		return volumeLimits{leastSize: 1, mostSize: 16 * tib}, true
	case "st1", "sc1":
		return volumeLimits{leastSize: 500, mostSize: 16 * tib}, true
	case "gp3":
		return volumeLimits{1, 16 * tib, 3000, 16000, 500}, true
	case "io1":
		return volumeLimits{4, 16 * tib, 100, 64000, 50}, true
	case "io2":
		return volumeLimits{4, 64 * tib, 100, 256000, 1000}, true
	default:
		return volumeLimits{}, false
	}
}

// volume is a root volume or a shared one. A root volume without a size has that of its image.
type volume struct {
	config.Section
	kind             string
	size             *int
	iops, throughput int
	image            config.NodeImage
}

func rootVolumes(cluster *config.Cluster) []volume {
	root := func(v config.RootVolume, image config.NodeImage) volume {
		return volume{v.Section, v.VolumeType, v.Size, orZero(v.IOPS), orZero(v.Throughput), image}
	}
	all := []volume{root(cluster.HeadNode.LocalStorage.RootVolume, cluster.HeadNode.Image)}
	for _, queue := range queues(cluster) {
		all = append(all, root(queue.ComputeSettings.LocalStorage.RootVolume, queue.Image))
	}
	return all
}

func volumes(cluster *config.Cluster) []volume {
	all := rootVolumes(cluster)
	for _, storage := range storages(cluster, config.EBS) {
		v := storage.EBS
		all = append(all, volume{Section: v.Section, kind: v.VolumeType, size: &v.Size, iops: orZero(v.IOPS), throughput: orZero(v.Throughput)})
	}
	return all
}

// inheritedVolumes returns the root volumes that take their size from an image, with that size.
func (p *probe) inheritedVolumes() (all []volume) {
	for _, v := range rootVolumes(p.Config) {
		if _, image, known := p.imageOf(v.image); known && v.size == nil {
			v.size = &image.RootSize
			all = append(all, v)
		}
	}
	return all
}

func givenVolumeSizes(c *check)     { c.sizesFitType(volumes(c.Config)) }
func inheritedVolumeSizes(p *probe) { p.sizesFitType(p.inheritedVolumes()) }

func (c *check) sizesFitType(all []volume) {
	for _, v := range all {
		if limits, known := limitsOf(v.kind); known && v.size != nil && (*v.size < limits.leastSize || *v.size > limits.mostSize) {
			c.fail(v.Path("Size"), "a volume of type %s cannot have %d GiB: give %d to %d", v.kind, *v.size, limits.leastSize, limits.mostSize)
		}
	}
}

func volumeIOPS(c *check) {
	for _, v := range volumes(c.Config) {
		switch limits, _ := limitsOf(v.kind); {
		case v.iops == 0:
		case limits.mostIOPS == 0:
			c.fail(v.Path("Iops"), "a volume of type %s has no provisioned IOPS: remove it, or use gp3, io1 or io2", v.kind)
		case v.iops < limits.leastIOPS || v.iops > limits.mostIOPS:
			c.fail(v.Path("Iops"), "a volume of type %s cannot have %d IOPS: give %d to %d", v.kind, v.iops, limits.leastIOPS, limits.mostIOPS)
		case v.size != nil:
			c.iopsFitSize(v)
		}
	}
}

func inheritedVolumeIOPS(p *probe) {
	for _, v := range p.inheritedVolumes() {
		p.iopsFitSize(v)
	}
}

func (c *check) iopsFitSize(v volume) {
	if limits, _ := limitsOf(v.kind); v.iops <= limits.mostIOPS && v.iops > *v.size*limits.iopsPerGiB {
		c.fail(v.Path("Iops"), "%d IOPS are too many for %d GiB of %s, whose limit is %d IOPS per GiB: lower Iops, or raise Size", v.iops, *v.size, v.kind, limits.iopsPerGiB)
	}
}

func volumeThroughput(c *check) {
	const least, most = 125, 1000
	for _, v := range volumes(c.Config) {
		if v.kind == "gp3" && (v.throughput < least || v.throughput > most) {
			c.fail(v.Path("Throughput"), "a volume of type gp3 cannot have %d MiB/s: give %d to %d", v.throughput, least, most)
		}
	}
}

func throughputPerIOPS(c *check) {
	const iopsPerMiB = 4
	for _, v := range volumes(c.Config) {
		if needed := v.throughput * iopsPerMiB; v.kind == "gp3" && needed > v.iops {
			c.fail(v.Path("Throughput"), "a throughput of %d MiB/s needs %d IOPS, and the volume has %d: lower Throughput, or raise Iops", v.throughput, needed, v.iops)
		}
	}
}

func rootVolumeHoldsImage(p *probe) {
	for _, v := range rootVolumes(p.Config) {
		if id, image, known := p.imageOf(v.image); known && orZero(v.size) != 0 && *v.size < image.RootSize {
			p.fail(v.Path("Size"), "%s does not fit in %d GiB: give %d or more", id, *v.size, image.RootSize)
		}
	}
}

func rootVolumeEncryption(c *check) {
	all := queues(c.Config)
	for _, queue := range all {
		if own := queue.ComputeSettings.LocalStorage.RootVolume; own.Encrypted != all[0].ComputeSettings.LocalStorage.RootVolume.Encrypted {
			c.warn(own.Path("Encrypted"), "it differs from that of queue %s, and a policy that requires encryption would block one of them: make them agree", all[0].Name)
		}
	}
}
