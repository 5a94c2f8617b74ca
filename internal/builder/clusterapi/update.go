package clusterapi

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/builder"
	"clusterform/internal/check/update"
	"clusterform/internal/cluster/artifacts"
	"clusterform/internal/cluster/tags"
	"clusterform/internal/config/redact"
	"clusterform/internal/document"
)

// PlanUpdate implements builder.Builder.
func (b *Builder) PlanUpdate(ctx context.Context, request builder.Request, deployed *stack.Stack) (*builder.Plan, error) {
	// An API updates only the clusters of its own release.
	if err := checkVersion(request.Version, deployed.Version()); err != nil {
		return nil, err
	}
	current, err := artifacts.DeployedConfig(ctx, b.cfg, deployed)
	if err != nil {
		return nil, err
	}
	provided := tags.Provided(current, request.Tags)
	if err := tags.Check(request.Config, provided); err != nil {
		return nil, err
	}
	requested := provided.AddTo(request.Config)
	if update.Same(current, requested) {
		return &builder.Plan{}, nil
	}
	// The API compares raw values, and would take "200" for a change from 200.
	change, err := b.newOperation(http.MethodPut, "clusters/"+deployed.Name, request, update.WithDeployedTypes(current, requested))
	if err != nil {
		return nil, err
	}
	change.secrets = redact.In(current, requested)
	verdict, err := change.try(ctx)
	if err != nil {
		return nil, err
	}
	if verdict.says(noChanges) {
		return &builder.Plan{}, nil
	}
	changes, err := b.judge(ctx, deployed, current, requested, verdict)
	if err != nil {
		return nil, err
	}
	return &builder.Plan{Findings: verdict.findings(), Changes: changes, Submit: func(ctx context.Context) (string, error) {
		id, refusal, err := change.send(ctx)
		if refusal != nil && isBatch(deployed) && waitsOnlyForFleet(refusal.changes()) {
			// A disabled compute environment keeps its capacity for a while, and the API goes by that.
			err = fmt.Errorf("%w: %w", awserr.ErrTransient, err)
		}
		return id, err
	}}, nil
}

// judge adds to the API's verdict what its rules let through: a new head node, and erased storage.
func (b *Builder) judge(ctx context.Context, deployed *stack.Stack, current, requested *document.Node, verdict *reply) ([]update.Change, error) {
	changes := verdict.changes()
	if len(changes) == 0 {
		// The API did not get as far as comparing.
		changes = update.Differences(current, requested)
	}
	if err := b.excuseLoginNodes(ctx, deployed, changes); err != nil {
		return nil, err
	}
	text, err := stack.New(b.cfg).Template(ctx, deployed.ID)
	if err != nil {
		return nil, err
	}
	template, err := document.ParseStored(text)
	if err != nil {
		return nil, fmt.Errorf("parse the template of stack %s: %w", deployed.Name, err)
	}
	return append(protectHeadNode(changes, current, requested, template), update.Erasures(current, requested)...), nil
}

// excuseLoginNodes clears the need for stopped login nodes where none run. For a change that needs both them and the
// fleet stopped, the API names both whichever is in the way.
func (b *Builder) excuseLoginNodes(ctx context.Context, deployed *stack.Stack, changes []update.Change) error {
	needsBoth := func(change update.Change) bool { return change.Needs == update.StoppedFleet|update.StoppedLoginNodes }
	if !slices.ContainsFunc(changes, needsBoth) {
		return nil
	}
	described, err := b.api.ask(ctx, call{method: http.MethodGet, path: "clusters/" + deployed.Name})
	if err != nil {
		return fmt.Errorf("describe the login nodes of %s: %w", deployed.Name, err)
	}
	for _, pool := range items(described.body.Get("loginNodes")) {
		for _, count := range []string{pool.Get("healthyNodes").Scalar(), pool.Get("unhealthyNodes").Scalar()} {
			if count != "" && count != "0" {
				return nil
			}
		}
	}
	for i := range changes {
		if needsBoth(changes[i]) {
			changes[i].Needs = update.StoppedFleet
		}
	}
	return nil
}

func waitsOnlyForFleet(changes []update.Change) bool {
	var needs update.Need
	for _, change := range changes {
		needs |= change.Needs
	}
	return needs == update.StoppedFleet
}
