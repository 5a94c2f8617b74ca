package validate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"clusterform/internal/check/lookup"
	"clusterform/internal/config"
)

// Input is a config and what it is meant for.
type Input struct {
	Config *config.Cluster
	// Name and Region may be empty for Offline, which then skips what depends on them.
	Name, Region string
	// Tags are those that the provider adds to the config's.
	Tags map[string]string
	// Suppress holds ALL or type:<Name> entries. A name that no validator has is ignored.
	Suppress []string
	// ServiceTimeout is how long the parent stack waits for the cluster, or zero if that is not known.
	ServiceTimeout time.Duration
	// DefaultRelease says that a new cluster's release was not chosen.
	DefaultRelease bool
	// Deployed is the config that an update starts from, and nil for a new cluster.
	Deployed *config.Cluster
	// StackID and PinnedImage are the deployed cluster's stack and official AMI. Both are empty for a new cluster.
	StackID, PinnedImage string
}

// Offline returns the findings that need no AWS account, the most severe first.
func Offline(in Input) []Finding {
	in.Config = in.Config.Resolved(in.Region, func(string) string { return "" })
	var findings []Finding
	for _, validator := range in.unsuppressed() {
		if validator.offline != nil {
			c := &check{Input: in, validator: validator.name}
			validator.offline(c)
			findings = append(findings, c.findings...)
		}
	}
	return ordered(findings)
}

// All returns the findings of Offline and those that need the account, the most severe first. What is missing
// or denied is a finding. The error is for when AWS gave no verdict, as in lookup.Account.Read.
func All(ctx context.Context, account *lookup.Account, in Input) ([]Finding, error) {
	online := slices.DeleteFunc(in.unsuppressed(), func(v validator) bool { return v.online == nil })
	if len(online) == 0 {
		return Offline(in), nil
	}
	var findings []Finding
	err := account.Read(ctx, in.Config, in.PinnedImage, func(view *lookup.View) {
		findings = nil
		resolved := in
		resolved.Config = view.Cluster
		for _, validator := range online {
			view.Asker = validator.name
			p := &probe{check: check{Input: resolved, validator: validator.name}, aws: view}
			validator.online(p)
			findings = append(findings, p.findings...)
		}
	})
	if err != nil {
		return nil, err
	}
	return ordered(append(Offline(in), findings...)), nil
}

// Suppresses reports whether the validator of that name is switched off.
func (in Input) Suppresses(name string) bool {
	return slices.Contains(in.Suppress, "ALL") || slices.Contains(in.Suppress, "type:"+name)
}

// Names returns those of all the validators.
func Names() (names []string) {
	for _, v := range validators() {
		names = append(names, v.name)
	}
	return names
}

func (in Input) unsuppressed() []validator {
	return slices.DeleteFunc(validators(), func(v validator) bool { return in.Suppresses(v.name) })
}

func ordered(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Level, a.Level) })
	return findings
}
