package main

import (
	"context"
	"fmt"
	"strings"

	"clusterform/internal/aws/stack"
	"clusterform/internal/check/update"
	"clusterform/internal/config"
	"clusterform/internal/document"
)

// deletionWarnings says who still counts on the cluster, and which data goes with it.
func (c *cluster) deletionWarnings(ctx context.Context) (warnings []string) {
	if err := c.readConfig(ctx); err != nil {
		warnings = append(warnings, fmt.Sprintf("this may erase shared storage, which cannot be listed: could not %v.", err))
	}
	// Without the record, CloudFormation and the tags still name most owners.
	shared, _ := c.sharedRecord(ctx)
	if owner := c.owner(ctx, shared); owner != nil {
		warnings = append(warnings, fmt.Sprintf("resource %s of the parent stack %s owns this cluster, and its next update "+
			"would create it again. Unless that stack is stuck, remove the resource from it instead.", owner.LogicalID, owner.StackName))
	} else if c.Tags[config.CustomResourceTag] != "" {
		warnings = append(warnings, "the official custom resource made this cluster, so a parent stack may still own it.")
	}
	// Without the template, the config alone says which storage is managed.
	var template *document.Node
	if body, err := stack.New(c.aws).Template(ctx, c.ID); err == nil {
		template, _ = document.ParseStored(body)
	}
	var erased []string
	for _, change := range update.StorageDeletions(template, c.config, document.NewMap()) {
		erased = append(erased, change.Storage)
	}
	if erased != nil {
		warnings = append(warnings, "this erases the shared storage "+strings.Join(erased, ", ")+".")
	}
	return warnings
}
