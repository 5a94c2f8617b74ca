package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clusterform/internal/validate"
)

// choice is the value of a flag that takes one of a few words, in any case.
type choice struct {
	value   string
	allowed []string
}

// oneOf returns a choice whose default is the first word.
func oneOf(words ...string) choice { return choice{value: words[0], allowed: words} }

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.allowed, "|") }

func (c *choice) Set(text string) error {
	i := slices.IndexFunc(c.allowed, func(word string) bool { return strings.EqualFold(word, text) })
	if i < 0 {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = c.allowed[i]
	return nil
}

func (c *choice) complete(command *cobra.Command, flag string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(c.allowed, cobra.ShellCompDirectiveNoFileComp)))
}

// validatorFlags stand for the properties SuppressValidators and ValidationFailureLevel.
type validatorFlags struct {
	suppress []string
	level    choice
}

func newValidatorFlags(command *cobra.Command) *validatorFlags {
	v := &validatorFlags{level: oneOf(validate.Error.String(), validate.Warning.String(), validate.Info.String())}
	command.Flags().StringSliceVar(&v.suppress, "suppress-validators", nil, "validators to skip: ALL, or type:<Name>")
	command.Flags().Var(&v.level, "validation-failure-level", "the lowest level of finding that fails")
	v.level.complete(command, "validation-failure-level")
	command.PreRunE = func(*cobra.Command, []string) error {
		for _, entry := range v.suppress {
			if entry != "ALL" && !strings.HasPrefix(entry, "type:") {
				return misuse("--suppress-validators takes ALL or type:<Name>, as in type:%s", entry)
			}
		}
		return nil
	}
	return v
}

func (v *validatorFlags) failureLevel() validate.Level {
	level, _ := validate.ParseLevel(v.level.value)
	return level
}

// takes accepts from least to most arguments, and says what is wanted otherwise.
func takes(least, most int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s takes %s, and got %s", command.Name(), what, count(len(args), "argument"))
		}
		if i := slices.Index(args, standardInput); i >= 0 && slices.Contains(args[i+1:], standardInput) {
			return fmt.Errorf("standard input can be read only once, so give %s only once", standardInput)
		}
		return nil
	}
}

func completeFiles(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt
}
