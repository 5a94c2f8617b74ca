package builtin

import (
	"context"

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
	s, rollbackOnFailure := b.newSubmission(d), request.RollbackOnFailure
	return &builder.Plan{
		Findings: d.findings, Stamped: true,
		Submit: func(ctx context.Context) (string, error) { return s.createStack(ctx, rollbackOnFailure) },
	}, nil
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
