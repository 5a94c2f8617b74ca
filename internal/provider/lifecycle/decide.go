package lifecycle

import (
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/stack"
)

// situation is all that the choice of what to do with a stack depends on, in the Preparing and Locating phases.
type situation struct {
	request string
	// status is empty if there is no stack.
	status    types.StackStatus
	ownership ownership

	rollback, mayAdopt, mustAdopt bool
	// continued says that the request has used its one continuation of a failed rollback.
	continued bool

	// These are a Delete's. unreadable says that a record of the cluster cannot be read.
	retain, force, protected, unreadable bool
}

const (
	actCreate           action = "create"
	actAdopt            action = "adopt"
	actUpdate           action = "update"
	actContinueRollback action = "continue the rollback"
	// actClear deletes a stack whose create has failed, to free its name.
	actClear         action = "clear"
	actDelete        action = "delete"
	actRelease       action = "retain and release"
	actRefuseName    action = "refuse: name taken"
	actRefuseStatus  action = "refuse: status"
	actRefuseMissing action = "refuse: nothing to adopt"
)

func statusOf(s *stack.Stack) types.StackStatus {
	if s == nil {
		return ""
	}
	return s.Status
}

// decide chooses what a request does next with the stack that it has found.
func decide(at situation) action {
	s := &stack.Stack{Status: at.status}
	gone := at.status == "" || s.Gone()
	switch {
	case at.request == customresource.Delete:
		return decideDelete(at, s, gone)
	case at.rollback && (gone || at.ownership != owned || at.status == types.StackStatusRollbackComplete):
		// A rollback never builds or adopts a cluster.
		return actLeave
	case gone && at.mustAdopt:
		return actRefuseMissing
	case gone:
		return actCreate
	case at.ownership == created:
		return actFollow
	case at.status == types.StackStatusDeleteInProgress:
		return actWait
	case at.ownership == owned || at.ownership == adopted:
		return decideOwn(at, s)
	case at.ownership != foreign && at.status == types.StackStatusRollbackInProgress:
		return actWait
	case at.ownership != foreign && at.status == types.StackStatusRollbackComplete:
		return actClear
	case at.ownership == retried:
		return decideRetried(s)
	case !at.mayAdopt:
		return actRefuseName
	case adoptable(s):
		return actAdopt
	default:
		return actRefuseStatus
	}
}

func adoptable(s *stack.Stack) bool {
	return s.Updatable() || s.Busy() || s.Status == types.StackStatusUpdateRollbackFailed
}

func decideOwn(at situation, s *stack.Stack) action {
	switch {
	case s.Updatable():
		return actUpdate
	case s.Busy():
		return actWait
	case at.status == types.StackStatusUpdateRollbackFailed && !at.continued:
		return actContinueRollback
	case at.status == types.StackStatusRollbackComplete && at.ownership == owned:
		return actClear
	default:
		return actRefuseStatus
	}
}

func decideRetried(s *stack.Stack) action {
	switch {
	case s.Updatable() || s.Busy():
		return actFollow
	case s.Status == types.StackStatusCreateFailed:
		return actClear
	default:
		return actRefuseStatus
	}
}

// decideDelete goes on even when the stack is gone, since its nodes and copies may not be.
func decideDelete(at situation, s *stack.Stack, gone bool) action {
	switch {
	case at.unreadable && (!at.force || !gone):
		return actFailRecord
	case at.unreadable && at.status != "" && !at.retain:
		return actDelete
	case at.unreadable || at.ownership != owned:
		return actLeave
	case at.retain:
		return actRelease
	case s.Changing() && !at.protected:
		return actWait
	default:
		return actDelete
	}
}

// progress is how far a request's own stack operation has come.
type progress int

const (
	running progress = iota
	// cleaning is a success whose old resources are still being removed.
	cleaning
	succeeded
	rollingBack
	rollbackFailed
	failed
	// deleted is a stack that someone has deleted under the operation.
	deleted
)

// progressOf reads the status that a create, or else an update, has given its stack.
func progressOf(create bool, status types.StackStatus) progress {
	s := &stack.Stack{Status: status}
	switch {
	case status == types.StackStatusDeleteInProgress || status == types.StackStatusDeleteFailed || s.Gone():
		return deleted
	case create && s.Updatable():
		// Only a stack that was created can have been updated since.
		return succeeded
	case create && s.Busy(), status == types.StackStatusUpdateInProgress:
		return running
	case create:
		return failed
	case status == types.StackStatusUpdateComplete:
		return succeeded
	case status == types.StackStatusUpdateCompleteCleanupInProgress:
		return cleaning
	case status == types.StackStatusUpdateRollbackFailed:
		return rollbackFailed
	case s.Busy():
		return rollingBack
	default:
		return failed
	}
}

// isDeleted reports a stack that is gone, or on its way.
func isDeleted(s *stack.Stack) bool { return s == nil || progressOf(false, s.Status) == deleted }
