package config

import "clusterform/internal/document"

// The values of QueueUpdateStrategy that update rules tell from DRAIN.
const (
	StrategyFleetStop = "COMPUTE_FLEET_STOP"
	StrategyTerminate = "TERMINATE"
)

// Scheduling is Slurm and its queues.
type Scheduling struct {
	Section
	Scheduler       string        `required:"true" oneof:"slurm"`
	ScalingStrategy string        `default:"all-or-nothing" oneof:"all-or-nothing best-effort greedy-all-or-nothing" update:"supported"`
	SlurmSettings   SlurmSettings `implied:"true" update:"ignored"`
	SlurmQueues     []Queue       `required:"true" by:"Name" min:"1" update:"resize *=queue-strategy"`
	_               []batchQueue  `key:"AwsBatchQueues" by:"Name" until:"3.16.0"`
}

// SlurmSettings applies to the whole scheduler. Each item of CustomSlurmSettings is a free-form map.
type SlurmSettings struct {
	Section
	ScaledownIdletime              int               `default:"10" min:"-1" update:"fleet-stop"`
	DNS                            DNS               `key:"Dns" implied:"true" update:"unsupported"`
	QueueUpdateStrategy            string            `default:"COMPUTE_FLEET_STOP" oneof:"COMPUTE_FLEET_STOP DRAIN TERMINATE" update:"ignored"`
	EnableMemoryBasedScheduling    bool              `default:"false" update:"fleet-stop"`
	Database                       *Database         `update:"fleet-stop"`
	CustomSlurmSettings            []*document.Node  `update:"supported"`
	CustomSlurmSettingsIncludeFile string            `update:"supported"`
	MungeKeySecretARN              string            `key:"MungeKeySecretArn" update:"fleet-and-login-stop"`
	ExternalSlurmdbd               *ExternalSlurmdbd `update:"supported"`
}

// DNS says how compute nodes get their names.
type DNS struct {
	Section
	DisableManagedDNS bool   `key:"DisableManagedDns" default:"false"`
	HostedZoneID      string `key:"HostedZoneId"`
	UseEC2Hostnames   bool   `key:"UseEc2Hostnames" default:"false"`
}

// Database is where the head node keeps Slurm's accounting.
type Database struct {
	Section
	URI               string `key:"Uri" required:"true"`
	UserName          string `required:"true"`
	PasswordSecretARN string `key:"PasswordSecretArn" required:"true" format:"secret"`
	DatabaseName      string `format:"database" max:"64" update:"supported"`
}

// ExternalSlurmdbd is an accounting daemon outside the cluster.
type ExternalSlurmdbd struct {
	Section
	Host string `required:"true"`
	Port int    `default:"6819"`
}
