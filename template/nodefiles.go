package template

import (
	"encoding/json"
	"fmt"
	"slices"

	"clusterform/internal/document"
)

const (
	impliedConfigFile = "configs/cluster-config-with-implied-values.yaml"
	instanceTypesFile = "configs/instance-types-data.json"
)

// NodeFiles returns the files that nodes read at boot. They do not depend on where they go, or on what is deployed.
func NodeFiles(in Input) ([]File, error) {
	in.Config = in.resolvedConfig()
	implied, err := in.impliedConfig()
	if err != nil {
		return nil, fmt.Errorf("write %s: %w", impliedConfigFile, err)
	}
	instanceTypes, err := in.instanceTypesData()
	if err != nil {
		return nil, fmt.Errorf("write %s: %w", instanceTypesFile, err)
	}
	return []File{
		{Name: impliedConfigFile, Body: implied, VersionParameter: impliedConfigVersionParameter},
		{Name: instanceTypesFile, Body: instanceTypes, VersionParameter: instanceTypesVersionParameter},
	}, nil
}

func (in Input) impliedConfig() ([]byte, error) {
	list := document.NewList()
	for _, tag := range in.clusterTags() {
		list.Items = append(list.Items, document.NewMap(
			document.Field{Key: "Key", Value: document.NewString(tag.Key)},
			document.Field{Key: "Value", Value: document.NewString(tag.Value)}))
	}
	implied := in.Config.Implied()
	implied.Set("Tags", list)
	return implied.YAML()
}

// instanceTypesData holds EC2's records of the head node's and the queues' instance types.
func (in Input) instanceTypesData() ([]byte, error) {
	head := in.Config.HeadNode.InstanceType
	records := map[string]json.RawMessage{head: in.Facts.InstanceTypes[head].Record}
	for _, queue := range in.Config.Scheduling.SlurmQueues {
		for _, resource := range queue.ComputeResources {
			for _, name := range resource.InstanceTypes() {
				records[name] = in.Facts.InstanceTypes[name].Record
				if in.CapacityTypesChecked {
					records[name] = withOnDemandRespelled(records[name])
				}
			}
		}
	}
	return json.Marshal(records)
}

// withOnDemandRespelled moves the usage class on-demand to the end as ondemand. The official release's validator does
// that to the record that it goes on to upload, so it is the form that compute types have on most clusters.
func withOnDemandRespelled(record json.RawMessage) json.RawMessage {
	parsed, err := document.ParseStored(record)
	classes := parsed.Get("SupportedUsageClasses")
	i := slices.IndexFunc(classes.Elements(), func(class *document.Node) bool { return class.Text == "on-demand" })
	if err != nil || i < 0 {
		return record
	}
	classes.Items = append(slices.Delete(classes.Items, i, i+1), document.NewString("ondemand"))
	return parsed.CompactJSON()
}
