package validate

import (
	"slices"
	"strings"

	"clusterform/internal/config"
)

func keyPairIsGiven(c *check) {
	if ssh := c.Config.HeadNode.SSH; ssh.KeyName == "" {
		c.warn(ssh.Path("KeyName"), "without a key pair nobody can log in over SSH: give one, unless you use Session Manager or a directory")
	}
}

func keyPairFits(p *probe) {
	ssh, os := p.Config.HeadNode.SSH, p.Config.Image.OS
	if ssh.KeyName == "" {
		return
	}
	if kind, err := p.aws.KeyType(ssh.KeyName); p.found(ssh.Path("KeyName"), err) && kind == "rsa" && strings.HasPrefix(os, "ubuntu") {
		p.fail(ssh.Path("KeyName"), "%s is an RSA key, which %s does not accept: use an ed25519 key pair", ssh.KeyName, os)
	}
}

func poolKeyPairs(c *check) {
	for _, pool := range c.Config.LoginNodes.Pools {
		if pool.SSH.Given("KeyName") && pool.SSH.KeyName != "" {
			c.warn(pool.SSH.Path("KeyName"), "login nodes take the head node's key pair since ParallelCluster 3.14: remove it")
		}
	}
}

// desktop is a node with DCV switched on.
type desktop struct {
	config.DCV
	instanceType field
}

func desktops(cluster *config.Cluster) []desktop {
	head := &cluster.HeadNode
	all := []desktop{{head.DCV, field{head.InstanceType, head.Path("InstanceType")}}}
	for _, pool := range cluster.LoginNodes.Pools {
		all = append(all, desktop{pool.DCV, field{pool.InstanceType, pool.Path("InstanceType")}})
	}
	return slices.DeleteFunc(all, func(d desktop) bool { return !d.Enabled })
}

func desktopSettings(c *check) {
	for _, d := range desktops(c.Config) {
		if isTiny(d.instanceType.value) {
			c.warn(d.instanceType.path, "a DCV desktop may run out of memory on %s: choose a type with 1.7 GB or more", d.instanceType.value)
		}
		if d.AllowedIPs == "0.0.0.0/0" {
			c.warn(d.Path("AllowedIps"), "any address can reach port %d: give your own range", d.Port)
		}
	}
}

func desktopGPU(p *probe) {
	for _, d := range desktops(p.Config) {
		if instanceType, err := p.aws.InstanceType(d.instanceType.value); err == nil && instanceType.NvidiaGPUs() == 0 {
			p.warn(d.instanceType.path, "%s has no NVIDIA GPU, so DCV will use software rendering: choose a type with one for graphical work", d.instanceType.value)
		}
	}
}
