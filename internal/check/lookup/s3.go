package lookup

import (
	"cmp"
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// BucketRegion returns the region of a bucket that the caller may list.
func (v *View) BucketRegion(name string) (string, error) {
	return single(v, topic{"bucket", "s3:ListBucket"}, name, func(ctx context.Context) (region string, err error) {
		err = v.account.atBucket(func(where func(*s3.Options), asked string) error {
			out, err := v.account.s3().HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &name}, where)
			if err == nil {
				region = cmp.Or(aws.ToString(out.BucketRegion), asked)
			}
			return err
		})
		return region, err
	})
}

// IsVersioned reports whether a bucket has versioning enabled.
func (v *View) IsVersioned(name string) (bool, error) {
	return single(v, topic{"bucket", "s3:GetBucketVersioning"}, name, func(ctx context.Context) (enabled bool, err error) {
		err = v.account.atBucket(func(where func(*s3.Options), _ string) error {
			out, err := v.account.s3().GetBucketVersioning(ctx, &s3.GetBucketVersioningInput{Bucket: &name}, where)
			enabled = err == nil && out.Status == types.BucketVersioningStatusEnabled
			return err
		})
		return enabled, err
	})
}

// Object returns an error unless the caller can read an S3 object.
func (v *View) Object(bucket, key string) error {
	return exists(v, topic{"object", "s3:GetObject"}, "s3://"+bucket+"/"+key, func(ctx context.Context) (any, error) {
		return nil, v.account.atBucket(func(where func(*s3.Options), _ string) error {
			_, err := v.account.s3().HeadObject(ctx, &s3.HeadObjectInput{Bucket: &bucket, Key: &key}, where)
			return err
		})
	})
}

// atBucket makes a call in the account's region, and again in the bucket's if that is another:
// the SDK does not follow S3's redirects.
func (a *Account) atBucket(call func(where func(*s3.Options), region string) error) error {
	in := func(region string) error { return call(func(o *s3.Options) { o.Region = region }, region) }
	err := in(a.cfg.Region)
	var response *awshttp.ResponseError
	if errors.As(err, &response) && response.Response != nil && response.Response.Response != nil {
		if region := response.Response.Header.Get("X-Amz-Bucket-Region"); region != "" && region != a.cfg.Region {
			err = in(region)
		}
	}
	return err
}
