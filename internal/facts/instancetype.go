package facts

import (
	"encoding/json"
	"fmt"
	"strings"
)

// InstanceType is an EC2 instance type.
type InstanceType struct {
	// Architecture is x86_64 or arm64, or empty if ParallelCluster cannot run on the type.
	Architecture                 string
	VCPUs, Cores, ThreadsPerCore int
	// MemoryMiB is 0 if it is not known.
	MemoryMiB                        int
	NetworkCards                     []NetworkCard
	EFA, EBSOptimized, InstanceStore bool
	// MaxEFAInterfaces is less than the number of network cards where the first card has no EFA.
	MaxEFAInterfaces   int
	GPUs, Accelerators []Device
	// UsageClasses holds on-demand, spot and capacity-block.
	UsageClasses        []string
	PlacementStrategies []string
	// Record is the type's entry in a DescribeInstanceTypes answer, as the head node reads it.
	Record json.RawMessage
}

// NetworkCard is one of an instance's network cards.
type NetworkCard struct {
	Index         int `json:"NetworkCardIndex"`
	MaxInterfaces int `json:"MaximumNetworkInterfaces"`
}

// Device is a number of GPUs or inference accelerators of one model.
type Device struct {
	Manufacturer string
	Count        int
}

// NvidiaGPUs counts the only GPUs that the official AMIs have drivers for.
func (t InstanceType) NvidiaGPUs() int { return countBy("NVIDIA", t.GPUs) }

// AWSAccelerators counts the only inference accelerators that ParallelCluster supports.
func (t InstanceType) AWSAccelerators() int { return countBy("AWS", t.Accelerators) }

func countBy(manufacturer string, devices []Device) (count int) {
	for _, device := range devices {
		if strings.EqualFold(device.Manufacturer, manufacturer) {
			count += device.Count
		}
	}
	return count
}

// ParseInstanceType reads an entry of a DescribeInstanceTypes answer, or of DevSettings.InstanceTypesData.
func ParseInstanceType(record json.RawMessage) (InstanceType, error) {
	var r struct {
		ProcessorInfo struct{ SupportedArchitectures []string }
		VCPUInfo      struct{ DefaultVCPUs, DefaultCores, DefaultThreadsPerCore int }
		MemoryInfo    struct{ SizeInMiB int }
		NetworkInfo   struct {
			NetworkCards []NetworkCard
			EFASupported bool
			EFAInfo      struct{ MaximumEFAInterfaces *int }
		}
		EBSInfo                  struct{ EBSOptimizedSupport string }
		GPUInfo                  struct{ GPUs []Device }
		InferenceAcceleratorInfo struct{ Accelerators []Device }
		PlacementGroupInfo       struct{ SupportedStrategies []string }
		InstanceStorageSupported bool
		SupportedUsageClasses    []string
	}
	if err := json.Unmarshal(record, &r); err != nil {
		return InstanceType{}, fmt.Errorf("read the instance type's record: %w", err)
	}
	t := InstanceType{
		VCPUs:               r.VCPUInfo.DefaultVCPUs,
		Cores:               r.VCPUInfo.DefaultCores,
		ThreadsPerCore:      r.VCPUInfo.DefaultThreadsPerCore,
		MemoryMiB:           r.MemoryInfo.SizeInMiB,
		NetworkCards:        r.NetworkInfo.NetworkCards,
		EFA:                 r.NetworkInfo.EFASupported,
		EBSOptimized:        r.EBSInfo.EBSOptimizedSupport != "" && r.EBSInfo.EBSOptimizedSupport != "unsupported",
		InstanceStore:       r.InstanceStorageSupported,
		GPUs:                r.GPUInfo.GPUs,
		Accelerators:        r.InferenceAcceleratorInfo.Accelerators,
		UsageClasses:        r.SupportedUsageClasses,
		PlacementStrategies: r.PlacementGroupInfo.SupportedStrategies,
		Record:              record,
	}
	if most := r.NetworkInfo.EFAInfo.MaximumEFAInterfaces; most != nil {
		t.MaxEFAInterfaces = *most
	} else if t.EFA {
		t.MaxEFAInterfaces = 1
	}
	for _, architecture := range r.ProcessorInfo.SupportedArchitectures {
		if architecture == "x86_64" || architecture == "arm64" {
			t.Architecture = architecture
		}
	}
	return t, nil
}
