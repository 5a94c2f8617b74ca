package template

import (
	"encoding/json"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/facts"
	"clusterform/internal/release"
)

// The types of an Input's parts, under names that another module can use.
type (
	// Config is a cluster's config, checked against the schema of one release.
	Config = config.Cluster
	// Problems is the error of a config that does not fit the schema.
	Problems = config.Problems
	// Problem is one of them, with its path, line and column.
	Problem = config.Problem
	// Facts is what the compiler needs to know of the AWS account.
	Facts = facts.Facts
)

// The types that Facts holds.
type (
	Address               = facts.Address
	CapacityBlock         = facts.CapacityBlock
	Device                = facts.Device
	FileCache             = facts.FileCache
	FileSystem            = facts.FileSystem
	FsxVolume             = facts.FsxVolume
	HostedZone            = facts.HostedZone
	Image                 = facts.Image
	InstanceProfile       = facts.InstanceProfile
	InstanceType          = facts.InstanceType
	LaunchTemplateVersion = facts.LaunchTemplateVersion
	NetworkCard           = facts.NetworkCard
	Reservation           = facts.Reservation
	Routes                = facts.Routes
	StorageMachine        = facts.StorageMachine
	Subnet                = facts.Subnet
)

// Releases returns the versions of ParallelCluster that can be compiled, oldest first.
func Releases() []string { return release.Versions() }

// ParseConfig reads a config, in YAML or JSON, for one of Releases. It checks the schema, and runs no validator.
func ParseConfig(version string, text []byte) (*Config, error) {
	r, err := release.Find(version)
	if err != nil {
		return nil, err
	}
	parsed, err := document.Parse(text)
	if err != nil {
		return nil, err
	}
	return config.DecodeFor(r, parsed)
}

// ParseInstanceType reads an entry of the list that `aws ec2 describe-instance-types` prints.
func ParseInstanceType(record json.RawMessage) (InstanceType, error) {
	return facts.ParseInstanceType(record)
}
