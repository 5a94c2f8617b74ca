package localcloud

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"clusterform/internal/localcloud/wire"
)

const validationFailed = "Validation failed with %d error(s). Call DescribeEvents to retrieve the full list of issues with " +
	"resource and property details, resolve each error, then retry the operation."

// failsValidation plays the validation before deployment. If a script finds a resource of this stack invalid, the
// operation ends with no resource event, and only DescribeEvents tells why.
func (c *Cloud) failsValidation(s *stack, end ending) bool {
	failed := 0
	for _, name := range slices.Sorted(maps.Keys(s.Resources)) {
		scripted := s.root().scripted[s.path(name)]
		if scripted == nil || scripted.Invalid == "" {
			continue
		}
		failed++
		s.validationErrors = append(s.validationErrors, wire.Fields{
			"EventType": "VALIDATION_ERROR", "StackId": s.ID, "OperationId": s.operationID, "Timestamp": c.now,
			"LogicalResourceId": name, "ResourceType": s.Resources[name].Type, "ValidationPath": "/Resources/" + name,
			"ValidationStatus": "FAILED", "ValidationFailureMode": "FAIL", "ValidationStatusReason": scripted.Invalid,
		})
	}
	if failed > 0 {
		c.run(&pass{stack: s, end: func(string) { end(fmt.Sprintf(validationFailed, failed)) }})
	}
	return failed > 0
}

// startsOperation reports whether a status begins what DescribeEvents counts as an operation, as a rollback does.
func startsOperation(status string) bool {
	return strings.HasSuffix(status, "_IN_PROGRESS") && !strings.HasSuffix(status, cleaningUp)
}

// describeEvents serves validation errors only. Without an OperationId, it answers for the stack's latest operation.
func (*Cloud) describeEvents(s *stack, call Call) (wire.Fields, error) {
	operation := s.operationID
	if call.Input.Has("OperationId") {
		operation = call.Input.Text("OperationId")
	}
	found := slices.DeleteFunc(slices.Clone(s.validationErrors), func(e wire.Fields) bool { return e.Text("OperationId") != operation })
	part, next := page(found, call.Input.Number("NextToken"), stackPageSize)
	return wire.Fields{"OperationEvents": part, "NextToken": next}, nil
}
