package diagnosis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clusterform/internal/roles"
	"clusterform/internal/stack"
)

// EditedRoles returns what was added to the stack's roles by hand, if a role is among the resources that hold a delete up.
func (c *Client) EditedRoles(ctx context.Context, s *stack.Stack, holding []stack.Resource) ([]roles.Addition, error) {
	if !slices.ContainsFunc(holding, func(r stack.Resource) bool { return r.Type == roles.Type }) {
		return nil, nil
	}
	return roles.New(c.aws).Additions(ctx, s.ID)
}

// Blocked explains a delete that additions to its roles stand in the way of. force says how to have them removed.
func Blocked(s *stack.Stack, additions []roles.Addition, force string) Problem {
	var names, commands []string
	for _, addition := range additions {
		names, commands = append(names, addition.String()), append(commands, addition.Command())
	}
	return Problem{
		Cause:  fmt.Sprintf("Stack %s cannot be deleted, because its roles were edited outside it: %s.", s.Name, strings.Join(names, "; ")),
		Advice: fmt.Sprintf("%s Or remove them by hand and delete again: `%s`.", force, strings.Join(commands, "; ")),
	}
}
