// Package update compares two configs and says what each difference needs before it can be applied.
package update

// Need is a set of conditions that stand in the way of a change. The empty set is a safe change.
type Need uint8

const (
	// StoppedFleet is met while the compute fleet is stopped.
	StoppedFleet Need = 1 << iota
	// StoppedLoginNodes is met while the login nodes concerned are stopped.
	StoppedLoginNodes
	// Unsupported is never met: ParallelCluster cannot apply the change.
	Unsupported
	// NewHeadNode marks a change that would replace the head node. Nothing overrides it.
	NewHeadNode
	// StorageDeletion marks a change that erases managed storage. Only AllowStorageDeletion overrides it.
	StorageDeletion
)

// Has reports whether any of the given conditions is in the set.
func (n Need) Has(conditions Need) bool { return n&conditions != 0 }

// Change is one difference between the deployed config and the requested one.
type Change struct {
	// Path names list items by their key, as in Scheduling.SlurmQueues[q1].ComputeResources[c5].MaxCount.
	Path string
	// Old and New are short and safe to show: custom actions' Args read "(hidden)", an absent value "(none)".
	Old, New string
	Needs    Need
	// Remedy says why the change is held back and the way out. It leaves the provider's properties to the caller.
	Remedy string
	// Storage is the name of the SharedStorage entry that a StorageDeletion change erases.
	Storage string
}

// require adds a condition, and its way out.
func (c *Change) require(need Need, remedy string) {
	c.Needs |= need
	if c.Remedy != "" {
		remedy = c.Remedy + ". Also, " + remedy
	}
	c.Remedy = remedy
}
