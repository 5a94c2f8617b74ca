package template

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"clusterform/internal/document"
	"clusterform/template/cfn"
)

// checkText refuses a template in which CloudFormation would take a user's text for a dynamic reference, and read a
// secret with the provider's permissions. Node files escape such text, but a property such as a tag's value cannot.
func (c *cluster) checkText(template []byte) error {
	if !bytes.Contains(template, []byte(cfn.DynamicReference)) {
		return nil
	}
	subject := "a value of the config"
	if paths := dynamicReferences(c.Config.Source(), "", template); len(paths) > 0 {
		subject = strings.Join(paths, ", ")
	}
	return fmt.Errorf("%s: CloudFormation would resolve the %q in this text, and has no way to escape it: write the value itself",
		subject, cfn.DynamicReference)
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
