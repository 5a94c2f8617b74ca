package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"clusterform/internal/config"
	"clusterform/internal/facts"
)

func imageTopic() topic { return topic{"AMI", "ec2:DescribeImages"} }

// Image describes an AMI.
func (v *View) Image(id string) (facts.Image, error) {
	return batched(v, imageTopic(), id, func(ctx context.Context, ids []string, found func(*string, facts.Image)) error {
		pages := ec2.NewDescribeImagesPaginator(v.account.ec2(), &ec2.DescribeImagesInput{ImageIds: ids, IncludeDeprecated: new(true)})
		return eachPage(ctx, pages, func(page *ec2.DescribeImagesOutput) {
			for _, image := range page.Images {
				found(image.ImageId, imageFacts(image))
			}
		})
	})
}

// ImageOf returns the AMI of nodes that have this image setting, and the path of the field that chooses it.
func (v *View) ImageOf(own config.NodeImage) (id, path string, err error) {
	switch shared := v.Cluster.Image; {
	case own.CustomAMI != "":
		return own.CustomAMI, own.Path("CustomAmi"), nil
	case shared.CustomAMI != "":
		return shared.CustomAMI, shared.Path("CustomAmi"), nil
	default:
		id, err = v.officialImage()
		return id, shared.Path("Os"), err
	}
}

// officialImage returns the pinned AMI, or the newest for the config's Os and the head node's architecture.
func (v *View) officialImage() (string, error) {
	if v.pinnedImage != "" {
		return v.pinnedImage, nil
	}
	head, err := v.InstanceType(v.Cluster.HeadNode.InstanceType)
	if errors.Is(err, ErrPending) {
		// A right guess saves a round, and a wrong one costs only a call.
		_, _ = v.searchImages(likelyArchitecture(v.Cluster.HeadNode.InstanceType))
	}
	if err != nil {
		return "", err
	}
	if head.Architecture == "" {
		return "", errUnsupportedArchitecture
	}
	return v.searchImages(head.Architecture)
}

var errUnsupportedArchitecture = errors.New("no AMI fits the head node's instance type: choose an x86_64 or arm64 type")

// likelyArchitecture goes by the g that follows the generation in the name of a Graviton type, as in c7gn.large.
func likelyArchitecture(instanceType string) string {
	family, _, _ := strings.Cut(instanceType, ".")
	if strings.HasPrefix(family[strings.LastIndexAny(family, "0123456789")+1:], "g") {
		return "arm64"
	}
	return "x86_64"
}

func (v *View) searchImages(architecture string) (string, error) {
	search := v.Cluster.DevSettings.AMISearchFilters
	name := fmt.Sprintf("%saws-parallelcluster-%s-%s-%s*", search.NamePrefix, v.Cluster.Release, v.Cluster.Image.OfficialName(), architecture)
	owner := cmp.Or(search.Owner, "amazon")
	input := &ec2.DescribeImagesInput{Owners: []string{owner}, IncludeDeprecated: new(true)}
	input.Filters = []types.Filter{filter("name", name), filter("state", "available")}
	wanted := name + " of owner " + owner
	for _, tag := range search.Tags {
		input.Filters = append(input.Filters, filter("tag:"+tag.Key, tag.Value))
		wanted += fmt.Sprintf(", tagged %s=%s", tag.Key, tag.Value)
	}
	return single(v, topic{"official AMI", "ec2:DescribeImages"}, wanted, func(ctx context.Context) (string, error) {
		var images []types.Image
		var now time.Time
		err := eachPage(ctx, ec2.NewDescribeImagesPaginator(v.account.ec2(), input), func(page *ec2.DescribeImagesOutput) {
			images = append(images, page.Images...)
			now, _ = awsmiddleware.GetResponseAt(page.ResultMetadata)
		})
		if err != nil {
			return "", err
		}
		if len(images) == 0 {
			return "", refusal{fmt.Errorf("%s has no official AMI named %s: choose another Os, or set CustomAmi", v.account.cfg.Region, wanted)}
		}
		image := newest(images, now)
		v.account.remember(question{imageTopic(), aws.ToString(image.ImageId)}, answer{value: imageFacts(image)})
		return aws.ToString(image.ImageId), nil
	})
}

// newest returns the latest image that is not deprecated or, if all are, the latest.
func newest(images []types.Image, now time.Time) types.Image {
	current := slices.DeleteFunc(slices.Clone(images), func(image types.Image) bool {
		since, err := time.Parse(time.RFC3339, aws.ToString(image.DeprecationTime))
		return err == nil && !since.After(now)
	})
	if len(current) > 0 {
		images = current
	}
	return slices.MaxFunc(images, func(a, b types.Image) int {
		return cmp.Compare(aws.ToString(a.CreationDate), aws.ToString(b.CreationDate))
	})
}

func imageFacts(image types.Image) facts.Image {
	result := facts.Image{
		Architecture: string(image.Architecture),
		Description:  aws.ToString(image.Description),
		RootDevice:   aws.ToString(image.RootDeviceName),
		Tags:         tagMap(image.Tags),
	}
	// ParallelCluster takes the first mapping for the root volume.
	if mappings := image.BlockDeviceMappings; len(mappings) > 0 && mappings[0].Ebs != nil {
		result.RootDevice = aws.ToString(mappings[0].DeviceName)
		result.RootSize = int(aws.ToInt32(mappings[0].Ebs.VolumeSize))
	}
	return result
}

func tagMap(tags []types.Tag) map[string]string {
	values := make(map[string]string, len(tags))
	for _, tag := range tags {
		values[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return values
}

func filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}
