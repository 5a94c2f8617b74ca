package customresource

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"clusterform/internal/aws/awserr"
	"clusterform/internal/clock"
)

const (
	sendAttempts   = 4
	attemptTimeout = 5 * time.Second
)

// Send delivers the reply, and tries again after an error, with a pause that starts at the one given and doubles.
// Its error is transient unless the URL was refused, and never holds the URL.
func (e Event) Send(ctx context.Context, reply Reply, timer clock.Clock, pause time.Duration) error {
	body := e.Body(reply)
	for attempt := 1; ; attempt++ {
		err := e.put(ctx, body)
		if err == nil || attempt == sendAttempts || timer.Sleep(ctx, pause) != nil {
			return awserr.Wrap(err, "send the reply to CloudFormation")
		}
		pause *= 2
	}
}

func (e Event) put(ctx context.Context, body []byte) error {
	ctx, cancel := clock.Share(ctx, attemptTimeout)
	defer cancel()
	// The URL is signed for a request with no Content-Type.
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, e.ResponseURL, bytes.NewReader(body))
	if err != nil {
		return errors.New("ResponseURL is not a URL")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Join(err, awserr.ErrTransient)
	}
	_ = response.Body.Close()
	switch status := response.StatusCode; {
	case status < http.StatusMultipleChoices:
		return nil
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return fmt.Errorf("HTTP %d: %w", status, awserr.ErrTransient)
	default:
		return fmt.Errorf("HTTP %d", status)
	}
}
