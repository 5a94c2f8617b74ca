package lookup

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"clusterform/internal/facts"
)

// InstanceProfile describes an instance profile.
func (v *View) InstanceProfile(arn string) (facts.InstanceProfile, error) {
	return single(v, topic{"instance profile", "iam:GetInstanceProfile"}, arn, func(ctx context.Context) (facts.InstanceProfile, error) {
		out, err := v.account.iam().GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: new(nameIn(arn))})
		if err != nil || len(out.InstanceProfile.Roles) == 0 {
			return facts.InstanceProfile{}, err
		}
		role := out.InstanceProfile.Roles[0]
		return facts.InstanceProfile{RoleName: aws.ToString(role.RoleName), RoleARN: aws.ToString(role.Arn)}, nil
	})
}

// Role returns an error unless a role exists.
func (v *View) Role(arn string) error {
	return exists(v, topic{"role", "iam:GetRole"}, arn, func(ctx context.Context) (any, error) {
		return v.account.iam().GetRole(ctx, &iam.GetRoleInput{RoleName: new(nameIn(arn))})
	})
}

// Policy returns an error unless a managed policy exists.
func (v *View) Policy(arn string) error {
	return exists(v, topic{"policy", "iam:GetPolicy"}, arn, func(ctx context.Context) (any, error) {
		return v.account.iam().GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &arn})
	})
}

// nameIn returns what follows the last slash of an ARN.
func nameIn(arn string) string { return arn[strings.LastIndexByte(arn, '/')+1:] }
