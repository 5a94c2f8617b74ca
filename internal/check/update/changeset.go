package update

import (
	"cmp"
	"slices"
	"strings"

	"clusterform/internal/config"
	"clusterform/internal/document"
)

// ChangeSet returns change-set.json, from which the head node learns which nodes to replace and what to mount.
// It holds values as they were written, Args included: it belongs beside the config, never in a log.
func ChangeSet(deployed, requested *config.Cluster) []byte {
	records := document.NewList()
	for _, d := range releaseDifferences(deployed, requested, withFirst) {
		switch {
		case d.field.Rule == config.Ignored:
		case d.reshapesAction():
			records.Items = append(records.Items, reshapedAction(d)...)
		default:
			records.Items = append(records.Items, record(d))
		}
	}
	return document.NewMap(document.Field{Key: "changeSet", Value: records}).CompactJSON()
}

func record(d difference) *document.Node {
	missing := document.NewNull()
	if d.field.Kind == config.KindSection && !d.field.List {
		missing = document.NewString("-")
	}
	return document.NewMap(
		document.Field{Key: "parameter", Value: document.NewString(d.parameter())},
		document.Field{Key: "requestedValue", Value: cmp.Or(d.new, missing)},
		document.Field{Key: "currentValue", Value: cmp.Or(d.old, missing)},
		document.Field{Key: "updatePolicy", Value: document.NewString(policyName(d.field.Rule))},
	)
}

// reshapedAction records the scripts under the action's name, and a single script's Args beside the action.
func reshapedAction(action difference) []*document.Node {
	args := action
	args.key, args.field = "Args", action.field.Child("Args")
	args.old, args.new = action.old.Get("Args"), action.new.Get("Args")

	action.old, action.new = document.NewMap(slices.Clone(action.old.Fields)...), document.NewMap(slices.Clone(action.new.Fields)...)
	action.old.Delete("Args")
	action.new.Delete("Args")
	if equal(args.field, args.old, args.new) {
		return []*document.Node{record(action)}
	}
	return []*document.Node{record(action), record(args)}
}

// policyName is a rule's name on the head node.
func policyName(rule config.Rule) string {
	switch rule {
	case config.ReadOnlyBucket:
		return "READ_ONLY_RESOURCE_BUCKET"
	case config.UnlessIsolated:
		return "SUPPORTED_UNLESS_ADC"
	case config.ChefAttributes:
		return "EXTRA_CHEF_ATTRIBUTES"
	case config.FleetStop:
		return "COMPUTE_FLEET_STOP"
	case config.FleetStopOnRemove:
		return "COMPUTE_FLEET_STOP_ON_REMOVE"
	case config.QueueStrategy:
		return "QUEUE_UPDATE_STRATEGY"
	case config.Resize:
		return "RESIZE_UPDATE_STRATEGY_ON_REMOVE"
	case config.PlacementGroupChange:
		return "MANAGED_PLACEMENT_GROUP"
	case config.QueueSubnets:
		return "MANAGED_FSX"
	case config.StorageMount:
		return "SHARED_STORAGE_UPDATE_POLICY"
	case config.PoolStop:
		return "LOGIN_NODES_POOL_STOP"
	case config.LoginStop:
		return "LOGIN_NODES_STOP"
	case config.LoginPools:
		return "LOGIN_NODES_POOLS_UPDATE_POLICY"
	case config.FleetAndLoginStop:
		return "COMPUTE_AND_LOGIN_NODES_STOP"
	default:
		return strings.ToUpper(string(rule))
	}
}
