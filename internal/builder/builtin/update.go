package builtin

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/builder"
	"clusterform/internal/check/update"
	"clusterform/internal/cluster/artifacts"
	"clusterform/internal/cluster/loginnodes"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/config"
	"clusterform/internal/parallel"
	"clusterform/template"
)

// PlanUpdate implements builder.Builder.
func (b *Builder) PlanUpdate(ctx context.Context, request builder.Request, deployed *stack.Stack) (*builder.Plan, error) {
	d, current, err := b.draftUpdate(ctx, request, deployed)
	if err != nil {
		return nil, err
	}
	changes, err := b.compare(ctx, deployed, current, d.input.Config)
	if err != nil {
		return nil, err
	}
	if len(changes) == 0 && !request.Reapply {
		return &builder.Plan{}, nil
	}
	err = parallel.Do(
		func() error { return d.inspect(ctx) },
		func() (err error) {
			d.input.Deployed, err = stack.New(b.cfg).Template(ctx, deployed.ID)
			return err
		},
	)
	if err != nil {
		return nil, err
	}
	if d.refused() {
		return &builder.Plan{Findings: d.findings, Changes: changes, Submit: refuseSubmit}, nil
	}
	replacements, err := template.Replacements(current, d.input)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCompile, err)
	}
	if err := d.compile(); err != nil {
		return nil, err
	}
	d.files = append(d.files, template.File{Name: template.ChangeSetFile, Body: update.ChangeSet(current, d.input.Config)})
	// The deployed cleanup functions are carried over, so this build's program is needed only for a new one.
	d.prepared = d.prepared || !bytes.Contains(d.output.Root.Body, []byte(d.program.Key))
	return &builder.Plan{
		Findings: d.findings, Changes: markReplacements(changes, replacements), Stamped: true,
		Submit: func(ctx context.Context) (string, error) { return b.submitUpdate(ctx, d, deployed) },
	}, nil
}

// draftUpdate also returns the deployed config, with the same inherited tags.
func (b *Builder) draftUpdate(ctx context.Context, request builder.Request, deployed *stack.Stack) (*draft, *config.Cluster, error) {
	if err := checkVersion(request.Version); err != nil {
		return nil, nil, err
	}
	stored := request.Deployed
	if stored == nil {
		var err error
		if stored, err = artifacts.DeployedConfig(ctx, b.cfg, deployed); err != nil {
			return nil, nil, err
		}
	}
	// Provided tags stay where they are: in the stored config, where other tools expect theirs, or only on the stack.
	added, inConfig := tags.Usable(deployed.Tags), tags.OfConfig(stored)
	maps.DeleteFunc(added, func(key, _ string) bool { _, found := inConfig[key]; return found })
	provided := tags.Provided(stored, request.Tags)
	current, err := config.Decode(added.Inherited().AddTo(stored))
	if err != nil {
		return nil, nil, fmt.Errorf("read the deployed config of %s: %w", deployed.Name, err)
	}
	maps.Copy(added, provided)
	d, err := b.newDraft(request, provided.AddTo(request.Config), added)
	if err != nil {
		return nil, nil, err
	}
	b.place(d, deployed.Parameters[artifacts.BucketParameter], deployed.Parameters[artifacts.DirectoryParameter])
	d.checks.StackID, d.checks.PinnedImage = deployed.ID, deployed.Parameters[template.OfficialImageParameter]
	return d, current, nil
}

// compare looks for running login nodes only if a change depends on them.
func (b *Builder) compare(ctx context.Context, deployed *stack.Stack, current, requested *config.Cluster) ([]update.Change, error) {
	var err error
	running := sync.OnceValue(func() (pools []string) {
		pools, err = loginnodes.New(b.cfg).Running(ctx, deployed)
		return pools
	})
	changes := update.Compare(current, requested, func(pool string) bool { return slices.Contains(running(), pool) })
	return changes, err
}

func (b *Builder) submitUpdate(ctx context.Context, d *draft, deployed *stack.Stack) (string, error) {
	return b.submit(ctx, d, func(client *cloudformation.Client, files uploaded) (string, error) {
		input := &cloudformation.UpdateStackInput{
			StackName: &deployed.ID, TemplateURL: &files.templateURL, Parameters: files.parameters,
			Tags: tagList(d.stackTags()), Capabilities: capabilities(), ClientRequestToken: &d.request.Token,
		}
		if _, own := deployed.Tags[tags.Builtin]; own || hasNoPolicy(ctx, client, deployed) {
			input.StackPolicyDuringUpdateBody = &d.output.UpdatePolicy
		}
		if _, err := client.UpdateStack(ctx, input); err != nil {
			return "", awserr.Wrap(err, "update stack %s", deployed.Name)
		}
		return deployed.ID, nil
	})
}

// hasNoPolicy reports whether an adopted stack can be given a policy for one update without lifting its owner's.
func hasNoPolicy(ctx context.Context, client *cloudformation.Client, deployed *stack.Stack) bool {
	out, err := client.GetStackPolicy(ctx, &cloudformation.GetStackPolicyInput{StackName: &deployed.ID})
	return err == nil && aws.ToString(out.StackPolicyBody) == ""
}
