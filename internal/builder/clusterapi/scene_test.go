package clusterapi

import (
	"strings"
	"testing"
	"time"

	"clusterform/internal/aws/stack"
	"clusterform/internal/builder"
	"clusterform/internal/check/update"
	"clusterform/internal/check/validate"
	"clusterform/internal/clock"
	"clusterform/internal/cluster/artifacts"
	"clusterform/internal/document"
	"clusterform/internal/localcloud"
	"clusterform/internal/localcloud/fakeapi"
)

const (
	name     = "lab"
	password = "open-sesame"
)

const baseConfig = `
Image: {Os: centos7}
HeadNode:
  InstanceType: m5.large
  Networking: {SubnetId: subnet-0000000a}
  LocalStorage: {RootVolume: {Size: 200}}
  CustomActions: {OnNodeStart: {Script: s3://lab/start.sh, Args: [` + password + `]}}
Tags: [{Key: project, Value: tides}]
Scheduling:
  Scheduler: slurm
  SlurmQueues:
  - Name: work
    Networking: {SubnetIds: [subnet-0000000a]}
    ComputeResources: [{Name: cpu, InstanceType: c5.xlarge, MaxCount: 4}]
`

// edit returns the base config with each text replaced by the next.
func edit(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(baseConfig) }

func larger() string { return edit("MaxCount: 4", "MaxCount: 8") }

// scene is an empty account, an API in it, and a builder for that API.
type scene struct {
	*testing.T
	*localcloud.Cloud
	api     *fakeapi.Server
	builder *Builder
}

func newScene(t *testing.T, options fakeapi.Options) *scene {
	t.Helper()
	s := &scene{T: t, Cloud: localcloud.New(clock.NewSimulated(time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)))}
	t.Cleanup(s.Close)
	s.api = fakeapi.New(s.ConfigAs("api"), options)
	t.Cleanup(s.api.Close)
	s.use(s.api.URL, "")
	return s
}

func (s *scene) use(address, role string) {
	s.Helper()
	var err error
	s.builder, err = New(s.Config(), address, role)
	s.must(err)
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) wantError(err error, words ...string) {
	s.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) || strings.Contains(err.Error(), password) {
			s.Errorf("got error %v, want one with %q and no password", err, word)
		}
	}
}

func (s *scene) request(config string) builder.Request {
	s.Helper()
	parsed, err := document.Parse([]byte(config))
	s.must(err)
	return builder.Request{
		Name: name, Region: localcloud.Region, Config: parsed, FailureLevel: validate.Error, RollbackOnFailure: true,
		Tags: map[string]string{"team": "ocean", "project": "parent's", "clusterform:parent": "stack"},
	}
}

func (s *scene) planCreate(request builder.Request) *builder.Plan {
	s.Helper()
	plan, err := s.builder.PlanCreate(s.Context(), request)
	s.must(err)
	return plan
}

// updating adds the config that is deployed now.
func (s *scene) updating(request builder.Request) builder.Request {
	s.Helper()
	var err error
	request.Deployed, err = artifacts.DeployedConfig(s.Context(), s.Config(), s.described())
	s.must(err)
	return request
}

func (s *scene) planUpdate(request builder.Request) *builder.Plan {
	s.Helper()
	plan, err := s.builder.PlanUpdate(s.Context(), s.updating(request), s.described())
	s.must(err)
	return plan
}

// apply submits a plan and returns the stack once it is at rest.
func (s *scene) apply(plan *builder.Plan) localcloud.Stack {
	s.Helper()
	id, err := plan.Submit(s.Context())
	s.must(err)
	s.Settle()
	settled, _ := s.Stack(id)
	return settled
}

func (s *scene) create(config string) localcloud.Stack {
	s.Helper()
	return s.apply(s.planCreate(s.request(config)))
}

func (s *scene) described() *stack.Stack {
	s.Helper()
	found, err := stack.New(s.Config()).Describe(s.Context(), name)
	s.must(err)
	return found
}

func needsByPath(plan *builder.Plan) map[string]update.Need {
	needs := map[string]update.Need{}
	for _, change := range plan.Changes {
		needs[change.Path] |= change.Needs
	}
	return needs
}
