package template

import (
	"fmt"

	"clusterform/internal/config"
	"clusterform/internal/document"
	"clusterform/internal/facts"
	"clusterform/template/cfn"
)

// applyOverrides writes the data of the user's launch template, if there is one, over the generated launch data.
func (c *cluster) applyOverrides(data cfn.Map, overrides *config.LaunchTemplateOverrides) error {
	if overrides == nil || overrides.LaunchTemplateID == "" {
		return nil
	}
	stored := c.Facts.LaunchTemplates[facts.LaunchTemplateVersion{ID: overrides.LaunchTemplateID, Version: overrides.Version}]
	theirs, err := document.ParseStored(stored)
	if err != nil {
		return fmt.Errorf("read version %d of launch template %s: %w", overrides.Version, overrides.LaunchTemplateID, err)
	}
	overlay(data, theirs)
	return nil
}

// overlay merges maps key by key, and replaces anything else whole, such as the list of network interfaces.
func overlay(data cfn.Map, theirs *document.Node) {
	for _, property := range theirs.Fields {
		if property.Value.Kind != document.Map {
			data[property.Key] = verbatim(property.Value)
			continue
		}
		section, _ := data[property.Key].(cfn.Map)
		if section == nil {
			section = cfn.Map{}
		}
		if overlay(section, property.Value); len(section) > 0 {
			data[property.Key] = section
		}
	}
}
