package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/stack"
	"clusterform/internal/builder"
	"clusterform/internal/check/validate"
	"clusterform/internal/cluster/diagnosis"
	"clusterform/internal/provider/records"
)

// plan has the builder check the config against a deployed stack or, for nil, as a new cluster's.
func (o *Operation) plan(ctx context.Context, at subject, deployed *stack.Stack) (*builder.Plan, error) {
	b, err := o.builder(at.region)
	if err != nil {
		return nil, mistake{err}
	}
	home, _ := stack.ParseID(o.event.StackID)
	request := builder.Request{
		Name: at.name, Region: at.region, Account: home.Account, Partition: home.Partition,
		Config: o.config, Version: o.props.Version, Tags: o.owner.Tags(o.parent.tags, o.token),
		Suppress: o.props.Suppress, FailureLevel: o.props.FailureLevel, RollbackOnFailure: o.props.RollbackOnFailure, Token: o.token,
	}
	var plan *builder.Plan
	if deployed == nil {
		plan, err = b.PlanCreate(ctx, request)
	} else {
		if err := b.Accepts(ctx, deployed); err != nil {
			return nil, err
		}
		plan, err = b.PlanUpdate(ctx, request, deployed)
	}
	_, otherRelease := errors.AsType[*builder.VersionError](err)
	switch {
	case awserr.Transient(err):
		return nil, err
	case otherRelease:
		return nil, mistake{err}
	case stack.NameTaken(err):
		// The stack has appeared since it was looked for.
		return nil, errors.Join(err, awserr.ErrTransient)
	case err != nil:
		return nil, mistake{fmt.Errorf("%s: %w", o.props.Source.Name(), err)}
	}
	slices.SortStableFunc(plan.Findings, func(a, b validate.Finding) int { return int(b.Level - a.Level) })
	if problem, found := o.fatalFindings(plan.Findings); found {
		return nil, mistake{problem}
	}
	return plan, nil
}

func (o *Operation) fatalFindings(findings []validate.Finding) (diagnosis.Problem, bool) {
	var fatal []string
	for _, finding := range findings {
		if finding.Level >= o.props.FailureLevel {
			fatal = append(fatal, diagnosis.Sentences(finding.Level.String()+" "+finding.String()))
		}
	}
	return diagnosis.Problem{
		Cause: o.props.Source.Name() + " failed validation: " + strings.Join(fatal, " "),
		Advice: "Nothing was changed. `clusterform validate` lists every finding with its line. " +
			"To accept one, add type:<its validator> to SuppressValidators.",
	}, len(fatal) > 0
}

// recorded returns the findings as the record and the validationMessages attribute have them, most severe first.
func recorded(findings []validate.Finding) []records.Finding {
	var list []records.Finding
	for _, f := range findings {
		list = append(list, records.Finding{Level: f.Level.String(), Type: f.Validator, Path: f.Path, Message: f.Message})
	}
	return list
}
