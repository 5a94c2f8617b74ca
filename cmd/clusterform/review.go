package main

import "github.com/spf13/cobra"

// reviewCommands read files before a deploy.
func (a *app) reviewCommands() []*cobra.Command {
	return []*cobra.Command{
		a.validateCommand(), a.planCommand(), a.renderCommand(), a.jsonCommand(), a.schemaCommand(), a.simulateCommand(),
		a.permissionsCommand(),
	}
}
