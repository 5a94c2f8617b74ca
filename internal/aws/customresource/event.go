// Package customresource speaks CloudFormation's custom resource protocol: its events and their replies.
package customresource

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"
)

// The request types.
const (
	Create = "Create"
	Update = "Update"
	Delete = "Delete"
)

// Event is one request from CloudFormation.
type Event struct {
	RequestType string
	RequestID   string `json:"RequestId"`
	StackID     string `json:"StackId"`
	// ResponseURL lets its holder forge the answer. It must never be logged or stored.
	ResponseURL           string
	LogicalResourceID     string          `json:"LogicalResourceId"`
	PhysicalResourceID    string          `json:"PhysicalResourceId,omitempty"`
	ResourceProperties    json.RawMessage `json:",omitempty"`
	OldResourceProperties json.RawMessage `json:",omitempty"`
}

// ParseEvent fails only for a payload that cannot be answered. Its errors never quote the payload.
func ParseEvent(payload []byte) (Event, error) {
	var event Event
	err := json.Unmarshal(payload, &event)
	// A field of the wrong type is left empty, and the rest may be enough for an answer.
	var wrongType *json.UnmarshalTypeError
	if err != nil && !errors.As(err, &wrongType) {
		return Event{}, fmt.Errorf("read the event: %w", err)
	}
	if event.ResponseURL == "" || event.RequestID == "" || event.StackID == "" || event.LogicalResourceID == "" {
		return Event{}, errors.New("read the event: a custom resource request needs ResponseURL, RequestId, StackId and LogicalResourceId")
	}
	return event, nil
}

// SignedAt is when CloudFormation signed the response URL, which is when its timer began. It is zero if the URL does not say.
func (e Event) SignedAt() time.Time {
	address, err := url.Parse(e.ResponseURL)
	if err != nil {
		return time.Time{}
	}
	signed, err := time.Parse("20060102T150405Z", address.Query().Get("X-Amz-Date"))
	if err != nil {
		return time.Time{}
	}
	return signed
}
