package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/s3object"
	"clusterform/internal/clock"
	"clusterform/internal/provider/records"
)

// load reads the request's record. A request gets one only when it has something to remember, so a config that
// fails its checks leaves nothing behind.
func (o *Operation) load(ctx context.Context) error {
	if o.needsNoRecord() {
		o.loaded = true
		return nil
	}
	stored, err := o.file.Load(ctx)
	switch {
	case awserr.Transient(err) || ctx.Err() != nil:
		return cmp.Or(err, ctx.Err())
	case o.unread() && (err != nil || !o.file.Exists()):
		return errors.Join(fmt.Errorf("cannot go on with the request, whose record is lost from bucket %s", o.Bucket), err)
	case err != nil:
		// Whatever needs the record fails when it comes to write it.
		o.Log.WarnContext(ctx, "cannot read the request's record", "error", err)
	case o.file.Exists():
		first := o.unread()
		if o.record, o.config = stored, nil; first {
			o.readProperties()
		}
	}
	o.loaded = true
	o.learnSecrets()
	return nil
}

func (o *Operation) needsNoRecord() bool {
	if o.event.RequestType == customresource.Delete {
		return parsePhysicalID(o.event.PhysicalResourceID).kind == madeNothing
	}
	return o.event.RequestType == customresource.Create && o.malformed()
}

// commit changes the record, and fails unless the change is stored.
func (o *Operation) commit(ctx context.Context, change func(*records.Request)) error {
	next := o.record
	change(&next)
	err := o.file.Save(ctx, next)
	if err == nil {
		o.record = next
	}
	if errors.Is(err, s3object.ErrConflict) {
		o.loaded = false
	}
	return err
}

// note changes the record, and stores the change if it can. It yields to what another invocation has stored.
func (o *Operation) note(ctx context.Context, change func(*records.Request)) {
	if !o.file.Exists() {
		change(&o.record)
		return
	}
	o.insist(ctx, change)
}

// insist is note for a request that may have no record yet, and should get one.
func (o *Operation) insist(ctx context.Context, change func(*records.Request)) {
	err := o.commit(ctx, change)
	if errors.Is(err, s3object.ErrConflict) {
		if err = o.load(ctx); err == nil && o.file.Exists() {
			return
		}
	}
	if err != nil {
		o.Log.WarnContext(ctx, "cannot write the request's record", "error", err)
	}
	o.loaded = true
	change(&o.record)
}

// Suspend stores all that another invocation needs to Resume the request. An older record will do, as it does after a kill.
func (o *Operation) Suspend(ctx context.Context) error {
	if o.unread() || o.file.Exists() {
		ctx, cancel := clock.Share(ctx, o.Schedule().Grace())
		defer cancel()
		if o.loaded {
			o.insist(ctx, func(*records.Request) {})
		}
		return nil
	}
	if !o.loaded {
		if err := o.load(ctx); err != nil {
			return err
		}
	}
	err := o.commit(ctx, func(*records.Request) {})
	if errors.Is(err, s3object.ErrConflict) {
		return nil
	}
	return err
}

// unread reports a resumed request whose record has not been read yet. It may have come any distance.
func (o *Operation) unread() bool { return o.record.Properties == nil }

// MarkReplied records that the reply has been delivered.
func (o *Operation) MarkReplied(ctx context.Context) {
	o.note(ctx, func(r *records.Request) { r.Replied = true })
}
