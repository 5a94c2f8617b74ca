// Package shortform rewrites the YAML tags of a CloudFormation template, such as !Ref, as the maps they stand for.
package shortform

import "clusterform/internal/cfntemplate"

// Expand returns the template in YAML that needs no knowledge of CloudFormation to read.
func Expand(text []byte) ([]byte, error) {
	template, err := cfntemplate.Parse(text)
	if err != nil {
		return nil, err
	}
	return template.Root.YAML()
}
