package builtin

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/builder"
	"clusterform/internal/cluster/artifacts"
	"clusterform/internal/cluster/tags"
)

// PlanCreate implements builder.Builder.
func (b *Builder) PlanCreate(ctx context.Context, request builder.Request) (*builder.Plan, error) {
	d, err := b.draftCreate(request)
	if err != nil {
		return nil, err
	}
	if err := d.inspect(ctx); err != nil {
		return nil, err
	}
	if d.refused() {
		return &builder.Plan{Findings: d.findings, Submit: refuseSubmit}, nil
	}
	if err := d.compile(); err != nil {
		return nil, err
	}
	return &builder.Plan{Findings: d.findings, Stamped: true, Submit: func(ctx context.Context) (string, error) {
		return b.submit(ctx, d, func(client *cloudformation.Client, files uploaded) (string, error) {
			out, err := client.CreateStack(ctx, &cloudformation.CreateStackInput{
				StackName: &request.Name, TemplateURL: &files.templateURL, Parameters: files.parameters,
				Tags: tagList(d.stackTags()), Capabilities: capabilities(), ClientRequestToken: &request.Token,
				StackPolicyBody: &d.output.StackPolicy, DisableRollback: aws.Bool(!request.RollbackOnFailure),
			})
			if err != nil {
				return "", awserr.Wrap(err, "create stack %s", request.Name)
			}
			return aws.ToString(out.StackId), nil
		})
	}}, nil
}

// Render returns the templates and node files of a new cluster, by their paths in its directory. It runs no validator.
func (b *Builder) Render(ctx context.Context, request builder.Request) (map[string][]byte, error) {
	d, err := b.draftCreate(request)
	if err != nil {
		return nil, err
	}
	if err := d.lookUp(ctx); err != nil {
		return nil, err
	}
	if err := d.compile(); err != nil {
		return nil, err
	}
	files := make(map[string][]byte, len(d.files))
	for _, file := range d.files {
		files[file.Name] = file.Body
	}
	return files, nil
}

func (b *Builder) draftCreate(request builder.Request) (*draft, error) {
	chosen, err := newRelease(request.Version)
	if err != nil {
		return nil, err
	}
	added := tags.Usable(request.Tags)
	added[tags.Builtin] = "true"
	d, err := b.newDraft(request, chosen, request.Config, added)
	if err != nil {
		return nil, err
	}
	d.checks.DefaultRelease = request.Version == ""
	b.place(d, d.checks.Config.CustomS3Bucket, artifacts.DirectoryName(chosen.Version, request.Name, request.Token))
	return d, nil
}
