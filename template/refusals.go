package template

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"clusterform/internal/document"
	"clusterform/template/cfn"
)

// maxComputeResources follows from the two outputs that the queues' stack has for each launch template.
const maxComputeResources = cfn.MaxOutputs / 2

// checkBuildable refuses what the schema allows but no stack can be built for. Unlike a validator, it cannot be suppressed.
func (c *cluster) checkBuildable() error {
	var problems []error
	if c.Config.DevSettings.ClusterTemplate != "" {
		problems = append(problems, errors.New("DevSettings.ClusterTemplate: a template of your own cannot be used: remove the field"))
	}
	if len(c.Config.LoginNodes.Pools) > 0 && !c.Config.Monitoring.Logs.CloudWatch.Enabled && !c.since("3.16.0") {
		problems = append(problems, errors.New("Monitoring.Logs.CloudWatch.Enabled: ParallelCluster "+c.Config.Release.Version+
			" cannot build login nodes without a log group: enable the logs, or remove LoginNodes"))
	}
	for _, tag := range c.Config.Tags {
		if tag.Value == "" {
			problems = append(problems, fmt.Errorf("%s: a stack's tag cannot be empty: give %q a value, or remove it", tag.Path("Value"), tag.Key))
		}
	}
	return errors.Join(append(problems, c.checkComputeResources())...)
}

func (c *cluster) checkComputeResources() error {
	count := 0
	for _, queue := range c.Config.Scheduling.SlurmQueues {
		count += len(queue.ComputeResources)
		for _, resource := range queue.ComputeResources {
			if len(resource.InstanceTypes()) == 0 {
				return fmt.Errorf("%s: no instance type is known: give InstanceType or Instances", resource.Path())
			}
		}
	}
	if count > maxComputeResources {
		return fmt.Errorf("%s: %d compute resources pass the limit of %d, which follows from CloudFormation's %d outputs for a stack: "+
			"merge some with Instances, or split the cluster",
			c.Config.Scheduling.Path("SlurmQueues"), count, maxComputeResources, cfn.MaxOutputs)
	}
	return nil
}

// checkText refuses a template in which CloudFormation would take a user's text for a dynamic reference, and read a
// secret with the provider's permissions. Node files escape such text, but a property such as a tag's value cannot.
func (c *cluster) checkText(template []byte) error {
	if !bytes.Contains(template, []byte(cfn.DynamicReference)) {
		return nil
	}
	subjects := dynamicReferences(c.Config.Source(), "", template)
	if len(subjects) == 0 {
		subjects = []string{"a value of the config"}
	}
	var problems []error
	for _, subject := range subjects {
		problems = append(problems, fmt.Errorf("%s: CloudFormation would resolve the %q in this text, and has no way to escape it: "+
			"write the value itself", subject, cfn.DynamicReference))
	}
	return errors.Join(problems...)
}

// dynamicReferences returns the paths below a node whose text holds a dynamic reference and reached the template.
func dynamicReferences(node *document.Node, path string, template []byte) (paths []string) {
	if strings.Contains(node.Text, cfn.DynamicReference) {
		if quoted := cfn.JSON(node.Text); bytes.Contains(template, quoted[1:len(quoted)-1]) {
			return []string{strings.TrimPrefix(path, ".")}
		}
	}
	for i, item := range node.Items {
		paths = append(paths, dynamicReferences(item, path+"["+strconv.Itoa(i)+"]", template)...)
	}
	for _, field := range node.Fields {
		paths = append(paths, dynamicReferences(field.Value, path+"."+field.Key, template)...)
	}
	return paths
}
