package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"clusterform/internal/localcloud/simulation"
)

type simulateOptions struct {
	strict, verbose bool
	objects         []string
}

// step is an event and what came of it, for --output json.
type step struct {
	File        string          `json:"file"`
	RequestType string          `json:"requestType"`
	Reply       json.RawMessage `json:"reply"`
	Seconds     float64         `json:"simulatedSeconds"`
	StackStatus string          `json:"stackStatus"`
	// Copies holds the content of those that exist afterwards, by URL.
	Copies map[string]string `json:"copies"`
}

func (a *app) simulateCommand() *cobra.Command {
	var options simulateOptions
	command := &cobra.Command{
		Use:   "simulate EVENT...",
		Short: "Run CloudFormation's events through the function, on a local cloud",
		Long: "Run CloudFormation's events through the function, in order, on a cloud in memory and in simulated time.\n" +
			"It needs no credentials, and sends nothing to an event's ResponseURL.",
		Example:           "  clusterform simulate events/*.json",
		Args:              takes(1, math.MaxInt, "one or more event files"),
		ValidArgsFunction: completeFiles,
		RunE:              func(command *cobra.Command, args []string) error { return a.simulate(command.Context(), args, options) },
	}
	command.Flags().BoolVar(&options.strict, "strict", false, "exit with 1 if any reply is FAILED")
	command.Flags().BoolVarP(&options.verbose, "verbose", "v", false, "show the function's log on standard error")
	command.Flags().StringArrayVar(&options.objects, "object", nil, "put a file in S3 first, as s3://BUCKET/KEY=FILE")
	return command
}

func (a *app) simulate(ctx context.Context, paths []string, options simulateOptions) error {
	events := make([]*file, len(paths))
	for i, path := range paths {
		var err error
		if events[i], err = readFile(ctx, path); err != nil {
			return err
		}
	}
	log := slog.DiscardHandler
	if options.verbose {
		log = slog.NewTextHandler(os.Stderr, nil)
	}
	account := simulation.New(slog.New(log))
	defer account.Close()
	if err := putObjects(account, options.objects); err != nil {
		return err
	}
	steps, failed, transcript := make([]step, len(events)), 0, transcript{printer: a.out}
	for i, event := range events {
		outcome, err := account.Send(ctx, event.doc)
		if errors.Is(err, simulation.ErrNoEvent) {
			return event.malformed(event.doc.Position, err.Error())
		} else if err != nil {
			return fmt.Errorf("%s: %w", event.name, err)
		}
		if outcome.Reply.Status != "SUCCESS" {
			failed++
		}
		if steps[i] = newStep(event.name, outcome); !a.wantsJSON() {
			transcript.print(fmt.Sprintf("[%d/%d] %s", i+1, len(events), event.name), outcome)
		}
	}
	a.show(map[string][]step{"events": steps}, func(p *printer) {
		p.line("%s answered: %d SUCCESS, %d FAILED.", count(len(events), "event"), len(events)-failed, failed)
	})
	if options.strict && failed > 0 {
		return exitNo
	}
	return nil
}

func putObjects(account *simulation.Simulation, objects []string) error {
	for _, object := range objects {
		address, path, hasFile := strings.Cut(object, "=")
		address, isS3 := strings.CutPrefix(address, "s3://")
		bucket, key, _ := strings.Cut(address, "/")
		if !hasFile || !isS3 || bucket == "" || key == "" {
			return misuse("--object takes s3://BUCKET/KEY=FILE, not %s", object)
		}
		body, err := readBounded(path)
		if err != nil {
			return misuse("--object: %w", err)
		}
		account.Put(bucket, key, body)
	}
	return nil
}

func newStep(name string, outcome simulation.Outcome) step {
	copies := map[string]string{}
	for _, c := range outcome.Copies {
		if c.After != "" {
			copies[c.URL] = c.After
		}
	}
	return step{name, outcome.RequestType, outcome.Reply.Body, outcome.Took.Seconds(), outcome.StackStatus, copies}
}
