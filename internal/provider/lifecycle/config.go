package lifecycle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/stack"
	"clusterform/internal/cluster/artifacts"
	"clusterform/internal/config/redact"
	"clusterform/internal/document"
	"clusterform/internal/provider/copies"
	"clusterform/internal/provider/properties"
	"clusterform/internal/provider/records"
)

// mistake marks a failure that the request itself explains, and that every repeat of it will meet again.
type mistake struct{ error }

func (m mistake) Unwrap() error { return m.error }

// readConfig sets o.config. A config in S3 is fetched only if the properties that name it have changed, and the
// parent's rollback gets the earlier config back, whatever has become of its object.
func (o *Operation) readConfig(ctx context.Context, current records.Cluster) (err error) {
	source := o.props.Source
	switch {
	case o.config != nil:
		return nil
	case !source.InS3():
		o.config, err = source.Config(nil)
	case o.record.Config != nil:
		o.config, err = document.ParseStored(o.record.Config)
	case current.Source.Digest == source.Digest():
		o.config, err = document.ParseStored(current.Source.Config)
	case current.PreviousSource.Digest == source.Digest() && o.undoes():
		o.config, err = document.ParseStored(current.PreviousSource.Config)
	default:
		object, _, fetchErr := o.objects.Get(ctx, source.Object, source.Version)
		if fetchErr != nil {
			return fmt.Errorf("%s: %w", source.Name(), fetchErr)
		}
		o.config, err = source.Config(object.Body)
	}
	if err != nil {
		return mistake{err}
	}
	if source.InS3() {
		o.record.Config = o.config.CompactJSON()
	}
	o.hide(o.config)
	return nil
}

func (o *Operation) undoes() bool { return o.record.Rollback != nil && *o.record.Rollback }

// copyKeys returns where the target's copies go, and sees to it that the config has been read.
func (o *Operation) copyKeys(ctx context.Context, target records.Target) (copies.Keys, error) {
	region, _ := target.Identity.Place()
	keys, err := o.props.Keys(o.Bucket, region)
	return keys, errors.Join(err, o.readConfig(ctx, records.Cluster{}))
}

// wantedCopies returns the copies of the request's config for its target.
func (o *Operation) wantedCopies(ctx context.Context, target records.Target) (copies.Keys, []copies.Copy, error) {
	keys, err := o.copyKeys(ctx, target)
	if err != nil {
		return keys, nil, err
	}
	wanted, err := copies.Render(o.config, keys, copies.Writer{Cluster: target.Identity, Request: o.token})
	return keys, wanted, err
}

// learnSecrets collects the Args of the record and of the configs that the request replaces or deletes.
func (o *Operation) learnSecrets() {
	o.secrets = o.secrets.With(o.record.Secrets)
	if o.event.RequestType == customresource.Delete {
		o.hide(inlineConfig(o.record.Properties))
	} else if o.event.OldResourceProperties != nil {
		o.hide(inlineConfig(o.event.OldResourceProperties))
	}
}

func inlineConfig(raw json.RawMessage) *document.Node {
	props, _ := properties.Parse(raw)
	config, _ := props.Source.Config(nil)
	return config
}

// deployedConfig returns the config that a cluster runs, and hides its Args from now on. A lasting error is logged
// and gives nil: whoever cannot do without the config meets that error again.
func (o *Operation) deployedConfig(ctx context.Context, s *stack.Stack) (*document.Node, error) {
	config, err := artifacts.DeployedConfig(ctx, o.in(s.Region()), s)
	if err != nil && !awserr.Transient(err) {
		o.Log.WarnContext(ctx, "cannot read the deployed config", "error", err)
		return nil, nil
	}
	o.hide(config)
	return config, err
}

// hide keeps a config's Args out of all that is quoted from now on, in later invocations too.
func (o *Operation) hide(config *document.Node) {
	o.secrets = o.secrets.With(redact.In(config))
	o.record.Secrets = o.secrets
}
