package clusterapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/builder"
	"clusterform/internal/check/validate"
	"clusterform/internal/config/redact"
	"clusterform/internal/document"
)

// noChanges is how the API refuses an update to the config that is deployed.
const noChanges = "No changes found"

// An operation is a create or an update, ready for a dry run or to be sent.
type operation struct {
	api     *client
	call    call
	level   validate.Level
	secrets redact.Values
}

func (b *Builder) newOperation(method, path string, request builder.Request, config *document.Node) (*operation, error) {
	text, err := config.YAML()
	if err != nil {
		return nil, fmt.Errorf("write the config as YAML: %w", err)
	}
	level := cmp.Or(request.FailureLevel, validate.Error)
	return &operation{api: b.api, level: level, secrets: redact.In(config), call: call{
		method: method, path: path,
		query: url.Values{"suppressValidators": slices.Clone(request.Suppress), "validationFailureLevel": {level.String()}},
		body:  map[string]string{"clusterConfiguration": string(text)},
	}}, nil
}

// dryRun returns the API's verdict on a dry run: a pass, no change, findings that fail it, or refused changes.
// It returns an empty reply if the checks outlast the gateway, since the real request makes them again and goes on.
func (o *operation) dryRun(ctx context.Context) (*reply, error) {
	call := o.call
	call.query = maps.Clone(o.call.query)
	call.query.Set("dryrun", "true")
	answer, err := o.api.do(ctx, call)
	if errors.Is(err, errNoAnswer) {
		// The first call may have paid for the API's cold start.
		answer, err = o.api.do(ctx, call)
	}
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("wait for the ParallelCluster API's checks: %w", ctx.Err())
	case errors.Is(err, errNoAnswer):
		return &reply{}, nil
	case err != nil:
		return nil, err
	}
	answer.secrets = o.secrets
	passed := answer.status == http.StatusPreconditionFailed && answer.body != nil
	if passed || answer.says(noChanges) || o.invalid(answer) || len(answer.refusals()) > 0 {
		return answer, nil
	}
	return nil, rejection(answer)
}

func (o *operation) invalid(answer *reply) bool {
	return len(validate.Failing(answer.findings(), o.level)) > 0
}

// send starts the operation. The reply is that of a refusal, if there was one.
func (o *operation) send(ctx context.Context) (stackID string, refusal *reply, err error) {
	answer, err := o.api.do(ctx, o.call)
	if errors.Is(err, errNoAnswer) {
		return "", nil, fmt.Errorf("%w: %w", err, builder.ErrUncertain)
	}
	if err != nil {
		return "", nil, err
	}
	answer.secrets = o.secrets
	if id := answer.body.Get("cluster", "cloudformationStackArn").Scalar(); id != "" && answer.succeeded() {
		return id, nil, nil
	}
	// A conflict, or nothing left to change, is what a repeated request meets once the first has got through.
	if answer.status/100 == 2 || answer.status == http.StatusConflict || answer.says(noChanges) {
		return "", nil, fmt.Errorf("%s: %w", answer.failure().Error(), builder.ErrUncertain)
	}
	return "", answer, rejection(answer)
}

// rejection gives a name that is taken the type that CloudFormation would, so that callers need know only one.
func rejection(answer *reply) error {
	if answer.says("already exists") && (answer.says("Cluster ") || answer.says("Stack [")) {
		return &types.AlreadyExistsException{Message: aws.String(answer.message())}
	}
	return answer.failure()
}
