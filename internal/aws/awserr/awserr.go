// Package awserr classifies the errors of AWS calls and words them for people.
package awserr

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
)

// ErrTransient marks an error from outside the SDK as worth another try.
var ErrTransient = errors.New("transient error")

// Wrap says what was being done, as in "describe stack hpc", and keeps AWS's code, message and request id.
// The original stays reachable with errors.As. Wrap(nil, ...) is nil.
func Wrap(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return &wrapped{action: fmt.Sprintf(format, args...), err: err}
}

type wrapped struct {
	action string
	err    error
}

func (w *wrapped) Unwrap() error { return w.err }

func (w *wrapped) Error() string {
	var api smithy.APIError
	if errors.As(w.err, &api) {
		text := strings.TrimSuffix(w.action+": "+api.ErrorCode()+": "+api.ErrorMessage(), ": ")
		if id := RequestID(w.err); id != "" {
			text += " (request id " + id + ")"
		}
		return text
	}
	if errors.Is(w.err, context.DeadlineExceeded) {
		return w.action + ": no answer in time"
	}
	// A URL can hold a signature.
	var transport *url.Error
	if errors.As(w.err, &transport) {
		return w.action + ": " + transport.Err.Error()
	}
	return w.action + ": " + w.err.Error()
}

// Code returns AWS's error code, or "" if AWS did not answer with one.
func Code(err error) string {
	var api smithy.APIError
	if errors.As(err, &api) {
		return api.ErrorCode()
	}
	return ""
}

// RequestID returns the id that AWS Support asks for, or "" if AWS did not answer with one.
func RequestID(err error) string {
	var response interface{ ServiceRequestID() string }
	if errors.As(err, &response) {
		return response.ServiceRequestID()
	}
	return ""
}

// MessageContains reports whether AWS's message holds the text. CloudFormation tells its ValidationErrors apart in no other way.
func MessageContains(err error, text string) bool {
	var api smithy.APIError
	return errors.As(err, &api) && strings.Contains(api.ErrorMessage(), text)
}

// Status returns the HTTP status of the answer, or 0 if there was none.
func Status(err error) int {
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) {
		return response.HTTPStatusCode()
	}
	return 0
}

// Denied reports whether the caller lacks a permission.
func Denied(err error) bool {
	code := Code(err)
	return strings.HasPrefix(code, "AccessDenied") || code == "UnauthorizedOperation" || Status(err) == http.StatusForbidden
}

// QuotaExceeded reports whether a service quota is used up, such as the number of stacks. The SDK takes that for throttling.
func QuotaExceeded(err error) bool {
	return Code(err) == "LimitExceededException" && Status(err) != http.StatusTooManyRequests && !MessageContains(err, "Rate exceeded")
}

// Transient reports whether the same call may succeed later: throttling, a server error, a time-out or a lost connection.
func Transient(err error) bool {
	if err == nil || QuotaExceeded(err) {
		return false
	}
	var exhausted *retry.MaxAttemptsError
	return errors.Is(err, ErrTransient) || errors.Is(err, context.DeadlineExceeded) || errors.As(err, &exhausted) ||
		Status(err) == http.StatusTooManyRequests ||
		retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err) == aws.TrueTernary
}
