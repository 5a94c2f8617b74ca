package validate

import (
	"slices"
	"strings"

	"clusterform/internal/config"
	"clusterform/internal/facts"
)

// The tags that ParallelCluster's image builder puts on an AMI.
const (
	releaseTag = "parallelcluster:version"
	builtTag   = "parallelcluster:build_status"
	osTag      = "parallelcluster:os"
)

func osHasOfficialImage(c *check) {
	if image := c.Config.Image; image.CustomAMI == "" && strings.HasPrefix(image.OS, "rocky") {
		c.fail(image.Path("Os"), "AWS publishes no AMI for %s: make one with pcluster build-image, and set Image.CustomAmi", image.OS)
	}
}

func customImages(cluster *config.Cluster) []field {
	ids := fieldOf(cluster.Image.Section, "CustomAmi", cluster.Image.CustomAMI)
	for _, n := range nodes(cluster) {
		ids = append(ids, fieldOf(n.image.Section, "CustomAmi", n.image.CustomAMI)...)
	}
	return ids
}

func imageRelease(p *probe) {
	defer p.eachSubjectOnce()
	for _, id := range customImages(p.Config) {
		image, err := p.aws.Image(id.value)
		if !p.found(id.path, err) {
			continue
		}
		_, built := image.Tags[builtTag]
		switch release, tagged := image.Tags[releaseTag]; {
		case !tagged:
			p.warn(id.path, "%s has no tag %s, which is normal for a shared or copied AMI: make sure that it was built for ParallelCluster %s",
				id.value, releaseTag, p.Config.Release.Version)
		case release != p.Config.Release.Version:
			p.fail(id.path, "%s was built for ParallelCluster %s: use an AMI of %s", id.value, release, p.Config.Release.Version)
		case !built:
			p.fail(id.path, "%s has no tag %s, so its build may have failed: check it in the EC2 Image Builder console", id.value, builtTag)
		}
	}
}

func imageOS(p *probe) {
	defer p.eachSubjectOnce()
	wanted := p.Config.Image.OS
	for _, id := range customImages(p.Config) {
		switch image, err := p.aws.Image(id.value); {
		case err != nil:
		case image.Tags[osTag] == "":
			p.warn(id.path, "%s has no tag %s: make sure that it runs %s", id.value, osTag, wanted)
		case image.Tags[osTag] != wanted:
			p.fail(id.path, "%s runs %s, and Image.Os is %s: change one of them", id.value, image.Tags[osTag], wanted)
		}
	}
}

// machine is an instance type with the image that it boots.
type machine struct {
	field
	image config.NodeImage
}

// controlMachines returns the head node, and the login pools that have an AMI of their own.
func controlMachines(cluster *config.Cluster) []machine {
	head := &cluster.HeadNode
	all := []machine{{field{head.InstanceType, head.Path("InstanceType")}, head.Image}}
	for _, pool := range cluster.LoginNodes.Pools {
		if pool.Image.CustomAMI != "" {
			all = append(all, machine{field{pool.InstanceType, pool.Path("InstanceType")}, pool.Image})
		}
	}
	return all
}

func imageFitsType(p *probe) {
	_, headKnown := p.headNodeType()
	for _, n := range nodes(p.Config) {
		if id, path, err := p.aws.ImageOf(n.image); headKnown && p.Config.CustomAMI(n.image) == "" && p.found(path, err) {
			_, err := p.aws.Image(id)
			p.found(path, err)
		}
	}
	for _, m := range controlMachines(p.Config) {
		if instanceType, err := p.aws.InstanceType(m.value); err == nil {
			p.boots(m, instanceType)
		}
	}
	for _, r := range resources(p.Config) {
		for _, name := range r.types() {
			if instanceType, ok := p.typeExists(name); ok {
				p.boots(machine{name, r.queue.Image}, instanceType)
			}
		}
	}
}

func (p *probe) boots(m machine, instanceType facts.InstanceType) {
	id, image, known := p.imageOf(m.image)
	if known && image.Architecture != instanceType.Architecture {
		p.fail(m.path, "%s cannot boot %s, which is for %s: change the type or the AMI", m.value, id, image.Architecture)
	}
	family, _, _ := strings.Cut(m.value, ".")
	beforeTuring := []string{"g2", "g3", "g3s", "p2", "p3", "p3dn"}
	if strings.Contains(image.Description, "AWS ParallelCluster AMI") && slices.Contains(beforeTuring, family) {
		p.fail(m.path, "the GPUs of %s are too old for the open-source NVIDIA driver in %s: choose a newer type, or use an AMI with the proprietary driver and suppress this validator",
			m.value, id)
	}
}

func osFitsGivenTypes(c *check) {
	for _, m := range controlMachines(c.Config) {
		c.osFits(m.field)
	}
	for _, r := range resources(c.Config) {
		for _, name := range r.types() {
			c.osFits(name)
		}
	}
}

func osFitsReservedTypes(p *probe) {
	for _, r := range resources(p.Config) {
		if r.InstanceType != "" && !r.Given("InstanceType") {
			p.osFits(field{r.InstanceType, r.Path("CapacityReservationTarget")})
		}
	}
}

func (c *check) osFits(instanceType field) {
	os := c.Config.Image.OS
	if isTiny(instanceType.value) && !strings.HasPrefix(os, "alinux") {
		c.warn(instanceType.path, "%s may run out of memory on %s: choose a type with 1.7 GB or more", os, instanceType.value)
	}
	forUltraservers := []string{"alinux2023", "rocky9", "ubuntu2204", "ubuntu2404"}
	if strings.HasPrefix(instanceType.value, facts.UltraserverFamily) && !slices.Contains(forUltraservers, os) {
		c.fail(instanceType.path, "%s supports only %s: change Image.Os", instanceType.value, listed(forUltraservers))
	}
	if strings.HasPrefix(instanceType.value, "p6-b300") && os == "alinux2" {
		c.add(c.errorSince("3.15.0"), instanceType.path, "%s does not support alinux2: change Image.Os", instanceType.value)
	}
}

func isTiny(instanceType string) bool {
	return strings.Contains(instanceType, "micro") || strings.Contains(instanceType, "nano")
}

func intelPlatformOS(c *check) {
	if intel := c.Config.AdditionalPackages.IntelSoftware; intel.IntelHPCPlatform {
		c.fail(intel.Path("IntelHpcPlatform"), "it needs CentOS 7, which ParallelCluster %s no longer has: remove it", c.Config.Release)
	}
}

func intelPlatformArchitecture(p *probe) {
	intel := p.Config.AdditionalPackages.IntelSoftware
	if head, known := p.headNodeType(); known && intel.IntelHPCPlatform && head.Architecture != "x86_64" {
		p.fail(intel.Path("IntelHpcPlatform"), "it needs x86_64, and the head node is %s: remove it", head.Architecture)
	}
}
