package cleanup

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"clusterform/internal/aws/awserr"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 10 * time.Second
	// passTimeout keeps one connection that hangs from using up the invocation.
	passTimeout = 2 * time.Minute
)

// job removes one kind of thing. A pass looks at what is there and starts to remove it, so it is idempotent.
type job interface {
	pass(ctx context.Context) (progress, error)
}

type progress int

const (
	// unconfirmed needs another pass.
	unconfirmed progress = iota
	// irreversible is worth waiting for, but ends by itself.
	irreversible
	done
)

// finish repeats passes until one finds nothing left, an error is not transient, or the time is up.
func (h *Handler) finish(ctx context.Context, work job, allowed time.Duration, log *slog.Logger) error {
	ctx, cancel := context.WithTimeout(ctx, allowed)
	defer cancel()
	end := h.clock.Now().Add(allowed)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		state, err := boundedPass(ctx, work)
		switch {
		case err == nil && state == done:
			return nil
		case err == nil:
			log.InfoContext(ctx, "removal is under way")
		case awserr.Transient(err):
			log.WarnContext(ctx, "retrying", "error", err)
		default:
			return err
		}
		// The last pass needs time too.
		if h.clock.Now().Add(2*pause).After(end) || h.clock.Sleep(ctx, pause) != nil {
			return outOfTime(state, err, allowed.Round(time.Second))
		}
	}
}

func boundedPass(ctx context.Context, work job) (progress, error) {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	return work.pass(ctx)
}

func outOfTime(state progress, err error, allowed time.Duration) error {
	switch {
	case err != nil:
		return fmt.Errorf("timed out after %s: %w", allowed, err)
	case state == irreversible:
		return nil
	default:
		return fmt.Errorf("timed out after %s: something keeps creating what this resource removes", allowed)
	}
}
