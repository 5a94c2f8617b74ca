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
	"clusterform/internal/builder"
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

// A submission is all that a stack operation needs of a compiled draft. It lets the configs, which may be large, be freed.
type submission struct {
	cfg         aws.Config
	name, token string
	bucket      *artifacts.Bucket
	directory   string
	// program is nil if the bucket needs no preparing.
	program *artifacts.Program
	files   []template.File
	output  template.Output
	tags    []types.Tag
}

func (b *Builder) newSubmission(d *draft) *submission {
	all := d.added.Own()
	maps.Copy(all, d.output.Tags)
	s := &submission{
		cfg: b.cfg, name: d.request.Name, token: d.request.Token, bucket: d.bucket, directory: d.input.Directory,
		files: d.files, output: d.output, tags: tagList(all),
	}
	if !d.prepared {
		s.program = new(d.program)
	}
	return s
}

func (s *submission) createStack(ctx context.Context, rollbackOnFailure bool) (string, error) {
	return s.submit(ctx, func(client *cloudformation.Client, files uploaded) (string, error) {
		out, err := client.CreateStack(ctx, &cloudformation.CreateStackInput{
			StackName: &s.name, TemplateURL: &files.templateURL, Parameters: files.parameters,
			Tags: s.tags, Capabilities: capabilities(), ClientRequestToken: &s.token,
			StackPolicyBody: &s.output.StackPolicy, DisableRollback: aws.Bool(!rollbackOnFailure),
		})
		if err != nil {
			return "", awserr.Wrap(err, "create stack %s", s.name)
		}
		return aws.ToString(out.StackId), nil
	})
}

func (s *submission) updateStack(ctx context.Context, id string, overridePolicy bool) (string, error) {
	return s.submit(ctx, func(client *cloudformation.Client, files uploaded) (string, error) {
		input := &cloudformation.UpdateStackInput{
			StackName: &id, TemplateURL: &files.templateURL, Parameters: files.parameters,
			Tags: s.tags, Capabilities: capabilities(), ClientRequestToken: &s.token,
		}
		if overridePolicy {
			input.StackPolicyDuringUpdateBody = &s.output.UpdatePolicy
		}
		if _, err := client.UpdateStack(ctx, input); err != nil {
			return "", awserr.Wrap(err, "update stack %s", s.name)
		}
		return id, nil
	})
}

// submit uploads the files and starts the operation. An attempt that certainly had no effect leaves no file.
func (s *submission) submit(ctx context.Context, start func(*cloudformation.Client, uploaded) (string, error)) (string, error) {
	if s.program != nil {
		if err := s.bucket.Prepare(ctx, *s.program); err != nil {
			return "", builder.NotSentError{Err: err}
		}
		s.program = nil
	}
	attempt := s.bucket.NewUpload()
	// A file left behind does less harm than a report that hides why the attempt failed.
	discard := func() { _ = attempt.Discard(ctx) }
	files, err := s.upload(ctx, attempt)
	if err != nil {
		discard()
		return "", builder.NotSentError{Err: err}
	}
	id, err := start(stack.NewAPI(s.cfg), files)
	if err != nil && !awserr.Transient(err) && s.unused(ctx, files) {
		discard()
	}
	return id, err
}

func (s *submission) upload(ctx context.Context, attempt *artifacts.Upload) (uploaded, error) {
	key := func(name string) string { return s.directory + "/" + name }
	bodies := make(map[string][]byte, len(s.files))
	for _, file := range s.files {
		bodies[key(file.Name)] = file.Body
	}
	versions, err := attempt.Put(ctx, bodies)
	if err != nil {
		return uploaded{}, err
	}
	files := uploaded{templateURL: s.bucket.URL(key(s.output.Root.Name)), configVersion: versions[key(template.ConfigFile)]}
	for _, file := range s.files {
		if file.VersionParameter != "" {
			files.parameters = append(files.parameters, types.Parameter{
				ParameterKey: &file.VersionParameter, ParameterValue: aws.String(versions[key(file.Name)]),
			})
		}
	}
	return files, nil
}

// unused reports whether it is certain that no stack reads the files. A refusal is not enough: when an answer is lost
// the SDK calls again, and is then refused because its first call took effect.
func (s *submission) unused(ctx context.Context, files uploaded) bool {
	found, err := stack.New(s.cfg).Describe(ctx, s.name)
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
