package clusterapi

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"clusterform/internal/builder"
	"clusterform/internal/cluster/tags"
)

// PlanCreate implements builder.Builder. The API takes tags only in the config, so the provider's travel there.
func (b *Builder) PlanCreate(ctx context.Context, request builder.Request) (*builder.Plan, error) {
	added := tags.Usable(request.Tags)
	if err := tags.Check(request.Config, added); err != nil {
		return nil, err
	}
	if request.Version != "" {
		release, err := b.release(ctx)
		if err != nil {
			return nil, fmt.Errorf("ask the API at ApiUrl for its release, to check the Version property: %w", err)
		}
		if release != request.Version {
			return nil, &builder.VersionError{
				Expected: request.Version, Actual: release, Builder: "the API at ApiUrl", Remedy: "set ApiUrl to an API of " + request.Version,
			}
		}
	}
	create, err := b.newOperation(http.MethodPost, "clusters", request, added.AddTo(request.Config))
	if err != nil {
		return nil, err
	}
	create.call.body["clusterName"] = request.Name
	create.call.query.Set("rollbackOnFailure", strconv.FormatBool(request.RollbackOnFailure))
	verdict, err := create.dryRun(ctx)
	if err != nil {
		return nil, err
	}
	return &builder.Plan{Findings: verdict.findings(), Submit: func(ctx context.Context) (string, error) {
		id, _, err := create.send(ctx)
		return id, err
	}}, nil
}
