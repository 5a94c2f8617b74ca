package lifecycle

import (
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/customresource"
	"clusterform/internal/aws/stack"
)

// standing is what a stack is to a request.
type standing int

const (
	// foreign is a stack that the resource may not touch without adopting it.
	foreign standing = iota
	// leftover is one that an earlier request of the resource created, and that never became the resource's cluster.
	leftover
	// held is the resource's cluster.
	held
	// adopted is one that this very request has taken over.
	adopted
	// created is one that this very request has created.
	created
)

// situation is all that the choice of a request's next action depends on.
type situation struct {
	request string
	// status is empty if there is no stack.
	status   types.StackStatus
	standing standing
	mayAdopt bool
	// continued says that the request has used its one continuation of a failed rollback.
	continued bool
}

type action string

const (
	actCreate           action = "create"
	actFollow           action = "follow"
	actAdopt            action = "adopt"
	actUpdate           action = "update"
	actWait             action = "wait"
	actContinueRollback action = "continue the rollback"
	// actClear deletes a stack whose create was rolled back. It holds nothing but its name.
	actClear        action = "clear"
	actDelete       action = "delete"
	actLeave        action = "leave alone"
	actRefuseName   action = "refuse: name taken"
	actRefuseStatus action = "refuse: status"
)

// decide chooses what a request does next with the stack that it has found.
func decide(at situation) action {
	s := &stack.Stack{Status: at.status}
	switch {
	case at.request == customresource.Delete:
		return decideDelete(at, s)
	case at.status == "" || s.Gone():
		return actCreate
	case at.standing == created:
		return actFollow
	case at.status == types.StackStatusDeleteInProgress:
		return actWait
	case at.standing == held || at.standing == adopted:
		return decideOwn(at, s)
	case at.standing == leftover && at.status == types.StackStatusRollbackInProgress:
		return actWait
	case at.standing == leftover && at.status == types.StackStatusRollbackComplete:
		return actClear
	case !at.mayAdopt:
		return actRefuseName
	case s.Updatable() || s.Busy() || at.status == types.StackStatusUpdateRollbackFailed:
		return actAdopt
	default:
		return actRefuseStatus
	}
}

func decideOwn(at situation, s *stack.Stack) action {
	switch {
	case s.Updatable():
		return actUpdate
	case s.Busy():
		return actWait
	case at.status == types.StackStatusUpdateRollbackFailed && !at.continued:
		return actContinueRollback
	case at.status == types.StackStatusRollbackComplete && at.standing == held:
		return actClear
	default:
		return actRefuseStatus
	}
}

// decideDelete goes on even when the stack is gone, since its nodes and copies may not be.
func decideDelete(at situation, s *stack.Stack) action {
	switch {
	case at.standing != held:
		return actLeave
	case s.Changing():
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

// judge reads the status that a create, or else an update, has given its stack.
func judge(create bool, status types.StackStatus) progress {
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
