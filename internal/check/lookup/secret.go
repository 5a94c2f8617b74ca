package lookup

import (
	"context"
	"encoding/base64"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
)

// Secret returns an error unless a secret exists. It does not read the value.
func (v *View) Secret(arn string) error {
	return exists(v, topic{"secret", "secretsmanager:DescribeSecret"}, arn, func(ctx context.Context) (any, error) {
		return secretsmanager.NewFromConfig(v.account.cfg).DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &arn})
	})
}

// DecodedSize returns how many bytes a secret's text stands for, or 0 if it is not Base64. The value is not kept.
func (v *View) DecodedSize(arn string) (int, error) {
	return single(v, topic{"secret", "secretsmanager:GetSecretValue"}, arn, func(ctx context.Context) (int, error) {
		out, err := secretsmanager.NewFromConfig(v.account.cfg).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &arn})
		if err != nil {
			return 0, err
		}
		return decodedSize(aws.ToString(out.SecretString)), nil
	})
}

func decodedSize(text string) int {
	decoded, err := base64.StdEncoding.DecodeString(text)
	// Go's decoder skips line breaks, and a node's does not.
	if err != nil || base64.StdEncoding.EncodedLen(len(decoded)) != len(text) {
		return 0
	}
	return len(decoded)
}

// Parameter returns an error unless a Systems Manager parameter exists. It does not decrypt the value.
func (v *View) Parameter(name string) error {
	return exists(v, topic{"parameter", "ssm:GetParameter"}, name, func(ctx context.Context) (any, error) {
		return ssm.NewFromConfig(v.account.cfg).GetParameter(ctx, &ssm.GetParameterInput{Name: &name})
	})
}

// KMSKey returns an error unless a key exists, given by id, alias or ARN.
func (v *View) KMSKey(id string) error {
	return exists(v, topic{"KMS key", "kms:DescribeKey"}, id, func(ctx context.Context) (any, error) {
		return kms.NewFromConfig(v.account.cfg).DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: &id})
	})
}

// KeyType returns rsa or ed25519 for an EC2 key pair.
func (v *View) KeyType(name string) (string, error) {
	return single(v, topic{"key pair", "ec2:DescribeKeyPairs"}, name, func(ctx context.Context) (string, error) {
		out, err := v.account.ec2().DescribeKeyPairs(ctx, &ec2.DescribeKeyPairsInput{KeyNames: []string{name}})
		if err != nil {
			return "", err
		}
		if len(out.KeyPairs) == 0 {
			return "", ErrMissing
		}
		return string(out.KeyPairs[0].KeyType), nil
	})
}
