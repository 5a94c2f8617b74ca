// Package shortform rewrites the YAML tags of a CloudFormation template, such as !Ref, as the maps they stand for.
package shortform

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Expand returns the template in YAML that needs no knowledge of CloudFormation to read.
func Expand(template []byte) ([]byte, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(template, &root); err != nil {
		return nil, err
	}
	expand(&root)
	return yaml.Marshal(&root)
}

func expand(node *yaml.Node) {
	for _, child := range node.Content {
		expand(child)
	}
	function, tagged := strings.CutPrefix(node.Tag, "!")
	if !tagged || strings.HasPrefix(function, "!") {
		return
	}
	if function != "Ref" && function != "Condition" {
		function = "Fn::" + function
	}
	argument := *node
	argument.Tag, argument.Style = "", argument.Style&^yaml.TaggedStyle
	*node = yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: function}, &argument}}
}
