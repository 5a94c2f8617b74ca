// Package stack observes and drives CloudFormation stacks.
package stack

import (
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// Stack is what CloudFormation says of a stack at one moment.
type Stack struct {
	ID, Name   string
	Status     types.StackStatus
	Reason     string
	Tags       map[string]string
	Parameters map[string]string
	Outputs    map[string]string
	Created    time.Time
	// Updated is zero for a stack that was never updated.
	Updated   time.Time
	Protected bool
	// RootID is the top-level stack of a nested stack, and empty otherwise.
	RootID string
}

// Busy reports whether an operation is running. REVIEW_IN_PROGRESS is not one: it never ends by itself.
func (s *Stack) Busy() bool {
	return strings.HasSuffix(string(s.Status), "_IN_PROGRESS") && s.Status != types.StackStatusReviewInProgress
}

// Version is the ParallelCluster release that built the stack, or "" if it is not a cluster's.
func (s *Stack) Version() string {
	if s.RootID != "" || s.Tags["parallelcluster:image_id"] != "" {
		return ""
	}
	return s.Tags["parallelcluster:version"]
}
