package lifecycle

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"clusterform/internal/aws/customresource"
)

const (
	taken  = actRefuseName
	broken = actRefuseStatus
	resume = actContinueRollback
)

// decisions has a row for each status. create and adopt meet a foreign stack, update and delete the resource's own.
var decisions = map[types.StackStatus]struct {
	create, adopt, update, delete action
	// afterCreate and afterUpdate read the status as the outcome of the request's own operation.
	afterCreate, afterUpdate progress
}{
	"CREATE_IN_PROGRESS":                           {taken, actAdopt, actWait, actDelete, running, rollingBack},
	"CREATE_FAILED":                                {taken, broken, broken, actDelete, failed, failed},
	"CREATE_COMPLETE":                              {taken, actAdopt, actUpdate, actDelete, succeeded, failed},
	"ROLLBACK_IN_PROGRESS":                         {taken, actAdopt, actWait, actDelete, running, rollingBack},
	"ROLLBACK_FAILED":                              {taken, broken, broken, actDelete, failed, failed},
	"ROLLBACK_COMPLETE":                            {taken, broken, actClear, actDelete, failed, failed},
	"DELETE_IN_PROGRESS":                           {actWait, actWait, actWait, actDelete, deleted, deleted},
	"DELETE_FAILED":                                {taken, broken, broken, actDelete, deleted, deleted},
	"DELETE_COMPLETE":                              {actCreate, actCreate, actCreate, actDelete, deleted, deleted},
	"UPDATE_IN_PROGRESS":                           {taken, actAdopt, actWait, actWait, running, running},
	"UPDATE_COMPLETE_CLEANUP_IN_PROGRESS":          {taken, actAdopt, actWait, actWait, running, cleaning},
	"UPDATE_COMPLETE":                              {taken, actAdopt, actUpdate, actDelete, succeeded, succeeded},
	"UPDATE_FAILED":                                {taken, broken, broken, actDelete, failed, failed},
	"UPDATE_ROLLBACK_IN_PROGRESS":                  {taken, actAdopt, actWait, actWait, running, rollingBack},
	"UPDATE_ROLLBACK_FAILED":                       {taken, actAdopt, resume, actDelete, failed, rollbackFailed},
	"UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS": {taken, actAdopt, actWait, actWait, running, rollingBack},
	"UPDATE_ROLLBACK_COMPLETE":                     {taken, actAdopt, actUpdate, actDelete, succeeded, failed},
	"REVIEW_IN_PROGRESS":                           {taken, broken, broken, actDelete, failed, failed},
	"IMPORT_IN_PROGRESS":                           {taken, actAdopt, actWait, actWait, running, rollingBack},
	"IMPORT_COMPLETE":                              {taken, actAdopt, actUpdate, actDelete, succeeded, failed},
	"IMPORT_ROLLBACK_IN_PROGRESS":                  {taken, actAdopt, actWait, actWait, running, rollingBack},
	"IMPORT_ROLLBACK_FAILED":                       {taken, broken, broken, actDelete, failed, failed},
	"IMPORT_ROLLBACK_COMPLETE":                     {taken, actAdopt, actUpdate, actDelete, succeeded, failed},
}

func TestDecideCoversEveryStatus(t *testing.T) {
	for _, s := range types.StackStatus("").Values() {
		want, listed := decisions[s]
		if !listed {
			t.Fatalf("no row for %s", s)
		}
		for at, action := range map[situation]action{
			{request: customresource.Create, status: s}:                   want.create,
			{request: customresource.Create, status: s, mayAdopt: true}:   want.adopt,
			{request: customresource.Update, status: s}:                   want.create,
			{request: customresource.Update, status: s, ownership: owned}: want.update,
			{request: customresource.Delete, status: s, ownership: owned}: want.delete,
			{request: customresource.Delete, status: s, mayAdopt: true}:   actLeave,
		} {
			if got := decide(at); got != action {
				t.Errorf("%+v: got %q, want %q", at, got, action)
			}
		}
		if create, update := progressOf(true, s), progressOf(false, s); create != want.afterCreate || update != want.afterUpdate {
			t.Errorf("%s is judged %v after a create and %v after an update, want %v and %v", s, create, update, want.afterCreate, want.afterUpdate)
		}
	}
}

func TestDecideByHistory(t *testing.T) {
	for at, want := range map[situation]action{
		{request: customresource.Create}:                                                                             actCreate,
		{request: customresource.Create, mayAdopt: true, mustAdopt: true}:                                            actRefuseMissing,
		{request: customresource.Create, status: "CREATE_IN_PROGRESS", ownership: retried}:                           actFollow,
		{request: customresource.Create, status: "ROLLBACK_COMPLETE", ownership: retried}:                            actClear,
		{request: customresource.Update, rollback: true}:                                                             actLeave,
		{request: customresource.Update, rollback: true, status: "CREATE_COMPLETE", mayAdopt: true}:                  actLeave,
		{request: customresource.Delete, status: "CREATE_COMPLETE", ownership: owned, retain: true}:                  actRelease,
		{request: customresource.Delete, status: "CREATE_COMPLETE", ownership: owned, unreadable: true, force: true}: actFailRecord,
		{request: customresource.Delete, status: "DELETE_COMPLETE", ownership: owned, unreadable: true}:              actFailRecord,
		{request: customresource.Delete, status: "DELETE_COMPLETE", unreadable: true, force: true}:                   actDelete,
		{request: customresource.Create, status: "CREATE_IN_PROGRESS", ownership: created}:                           actFollow,
		{request: customresource.Create, status: "CREATE_COMPLETE", ownership: adopted}:                              actUpdate,
		{request: customresource.Create, status: "ROLLBACK_COMPLETE", ownership: adopted}:                            actRefuseStatus,
		{request: customresource.Update, status: "UPDATE_ROLLBACK_FAILED", ownership: owned, continued: true}:        actRefuseStatus,
		{request: customresource.Update, status: "ROLLBACK_IN_PROGRESS", ownership: leftover}:                        actWait,
		{request: customresource.Update, status: "ROLLBACK_COMPLETE", ownership: leftover}:                           actClear,
		{request: customresource.Update, status: "CREATE_COMPLETE", ownership: leftover}:                             actRefuseName,
		{request: customresource.Delete, ownership: owned}:                                                           actDelete,
	} {
		if got := decide(at); got != want {
			t.Errorf("%+v: got %q, want %q", at, got, want)
		}
	}
}
