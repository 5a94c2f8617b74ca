package lookup

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"clusterform/internal/facts"
)

// LaunchTemplate returns the LaunchTemplateData of one version, without the members that it does not set.
func (v *View) LaunchTemplate(wanted facts.LaunchTemplateVersion) (json.RawMessage, error) {
	about, version := topic{"launch template", "ec2:DescribeLaunchTemplateVersions"}, strconv.Itoa(wanted.Version)
	return single(v, about, wanted.ID+" version "+version, func(ctx context.Context) (json.RawMessage, error) {
		input := &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &wanted.ID, Versions: []string{version}}
		out, err := v.account.ec2().DescribeLaunchTemplateVersions(ctx, input)
		switch {
		case err != nil:
			return nil, err
		case len(out.LaunchTemplateVersions) == 0:
			return nil, ErrMissing
		case out.LaunchTemplateVersions[0].LaunchTemplateData == nil:
			return json.RawMessage("{}"), nil
		}
		return apiJSON(out.LaunchTemplateVersions[0].LaunchTemplateData)
	})
}
