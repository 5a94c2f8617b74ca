package config

// Rule says when a field of a running cluster can change. Package update applies the rules.
type Rule string

// The rules, as the update tag spells them.
const (
	// Ignored marks a section whose fields are judged one by one even when it is added or removed as a whole,
	// and a field that the head node need not be told about.
	Ignored     Rule = "ignored"
	Supported   Rule = "supported"
	Unsupported Rule = "unsupported"
	// ReadOnlyBucket is Unsupported, and has no effect when it is forced.
	ReadOnlyBucket Rule = "read-only-bucket"
	// UnlessIsolated is Supported, and Unsupported in the isolated regions.
	UnlessIsolated Rule = "unless-isolated"
	// ChefAttributes is Supported for the few attributes that the head node applies in an update, else Unsupported.
	ChefAttributes Rule = "chef-attributes"

	// FleetStop needs a stopped compute fleet.
	FleetStop Rule = "fleet-stop"
	// FleetStopOnRemove is FleetStop, except for a new item of a list.
	FleetStopOnRemove Rule = "fleet-stop-on-remove"
	// QueueStrategy needs a stopped fleet, or a QueueUpdateStrategy that replaces the queue's nodes.
	QueueStrategy Rule = "queue-strategy"
	// Resize is free where it only adds nodes. Otherwise it needs a stopped fleet or StrategyTerminate.
	Resize Rule = "resize"
	// PlacementGroupChange is QueueStrategy, and FleetStop where a managed group goes.
	PlacementGroupChange Rule = "placement-group"
	// QueueSubnets is free for an added subnet, else QueueStrategy, and Unsupported beside a managed Lustre file system.
	QueueSubnets Rule = "queue-subnets"
	// StorageMount is free for existing file systems. Other storage needs new compute and login nodes.
	StorageMount Rule = "shared-storage"

	// PoolStop needs the login nodes of one pool stopped.
	PoolStop Rule = "pool-stop"
	// LoginStop needs all login nodes stopped.
	LoginStop Rule = "all-login-stop"
	// LoginPools is LoginStop, except for a new pool.
	LoginPools Rule = "login-pools"
	// FleetAndLoginStop is both FleetStop and LoginStop.
	FleetAndLoginStop Rule = "fleet-and-login-stop"
)
