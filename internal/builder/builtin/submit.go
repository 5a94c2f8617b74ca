package builtin

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/artifacts"
	"clusterform/internal/cluster/tags"
	"clusterform/template"
)

// uploaded is how a stack operation refers to the files of one attempt.
type uploaded struct {
	templateURL   string
	parameters    []types.Parameter
	configVersion string
}

// submit uploads a draft's files and starts its operation. An attempt that certainly came to nothing leaves no file.
func (b *Builder) submit(ctx context.Context, d *draft, start func(*cloudformation.Client, uploaded) (string, error)) (string, error) {
	if !d.prepared {
		if err := d.bucket.Prepare(ctx, d.program); err != nil {
			return "", err
		}
	}
	attempt := d.bucket.NewUpload()
	// A file left behind does less harm than a report that hides why the attempt failed.
	discard := func() { _ = attempt.Discard(ctx) }
	files, err := d.upload(ctx, attempt)
	if err != nil {
		discard()
		return "", err
	}
	id, err := start(stack.NewAPI(b.cfg), files)
	if err != nil && !awserr.Transient(err) && b.unused(ctx, d.request.Name, files) {
		discard()
	}
	return id, err
}

func (d *draft) upload(ctx context.Context, attempt *artifacts.Upload) (uploaded, error) {
	key := func(file template.File) string { return d.input.Directory + "/" + file.Name }
	bodies := make(map[string][]byte, len(d.files))
	for _, file := range d.files {
		bodies[key(file)] = file.Body
	}
	versions, err := attempt.Put(ctx, bodies)
	if err != nil {
		return uploaded{}, err
	}
	files := uploaded{templateURL: d.bucket.URL(key(d.output.Root)), configVersion: versions[key(template.File{Name: template.ConfigFile})]}
	for _, file := range d.files {
		if file.VersionParameter != "" {
			files.parameters = append(files.parameters, types.Parameter{
				ParameterKey: &file.VersionParameter, ParameterValue: aws.String(versions[key(file)]),
			})
		}
	}
	return files, nil
}

// unused reports whether it is certain that no stack reads the files. A refusal is not enough: when an answer is lost
// the SDK calls again, and is then refused because its first call took effect.
func (b *Builder) unused(ctx context.Context, name string, files uploaded) bool {
	found, err := stack.New(b.cfg).Describe(ctx, name)
	return err == nil && (found == nil || found.Parameters[template.ConfigVersionParameter] != files.configVersion)
}

func capabilities() []types.Capability {
	return []types.Capability{types.CapabilityCapabilityIam, types.CapabilityCapabilityNamedIam}
}

func tagList(set tags.Set) []types.Tag {
	list := make([]types.Tag, 0, len(set))
	for _, key := range slices.Sorted(maps.Keys(set)) {
		list = append(list, types.Tag{Key: &key, Value: aws.String(set[key])})
	}
	return list
}
