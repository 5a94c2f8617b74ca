package config

import "strings"

// Image is the operating system and the default AMI of all nodes.
type Image struct {
	Section
	OS        string `key:"Os" required:"true" system:"true"`
	CustomAMI string `key:"CustomAmi" format:"ami"`
}

// NodeImage overrides the AMI for the head node, a queue or a pool.
type NodeImage struct {
	Section
	CustomAMI string `key:"CustomAmi" required:"true" format:"ami"`
}

// DefaultUser returns the account that the operating system's AMI logs people in to.
func (i Image) DefaultUser() string {
	switch {
	case strings.HasPrefix(i.OS, "ubuntu"):
		return "ubuntu"
	case strings.HasPrefix(i.OS, "rocky"):
		return "rocky"
	default:
		return "ec2-user"
	}
}

// OfficialName returns the part of an official AMI's name that stands for the operating system, such as amzn2023-hvm.
func (i Image) OfficialName() string {
	if release, ok := strings.CutPrefix(i.OS, "alinux"); ok {
		return "amzn" + release + "-hvm"
	}
	if release, ok := strings.CutPrefix(i.OS, "ubuntu"); ok {
		return "ubuntu-" + release + "-lts-hvm"
	}
	return i.OS + "-hvm"
}
