package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"clusterform/internal/document"
	"clusterform/internal/localcloud"
)

// latency is far more than the function computes between two calls, so that calls which overlap on AWS do so here.
const latency = 200 * time.Millisecond

// A roundCounter delays each call, and puts it in the round after the latest one that had been answered when it came.
type roundCounter struct {
	// last is the operation at which counting ends.
	last string

	mutex    sync.Mutex
	rounds   [][]string
	answered int
	ended    bool
}

func (c *roundCounter) hook(call localcloud.Call) error {
	c.mutex.Lock()
	round := c.answered
	if c.ended = c.ended || call.Operation == c.last; c.ended {
		c.mutex.Unlock()
		return nil
	}
	if round == len(c.rounds) {
		c.rounds = append(c.rounds, nil)
	}
	label := call.Operation
	if key := call.Input.Text("Key"); key != "" {
		label += fmt.Sprintf(" %.24s", path.Base(key))
	}
	c.rounds[round] = append(c.rounds[round], label)
	c.mutex.Unlock()

	time.Sleep(latency)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.answered = max(c.answered, round+1)
	return nil
}

// countRounds returns the calls of a request that come before an operation, by round.
func countRounds(ctx context.Context, side deployer, cloud *localcloud.Cloud, r request, operation string) ([][]string, error) {
	counter := &roundCounter{last: operation}
	defer cloud.Before(counter.hook)()
	result, err := side.deploy(ctx, cloud, r)
	if err == nil && !result.accepted {
		err = errors.New("it refused: " + result.message)
	}
	return counter.rounds, err
}

// rounds lists the calls that wait for one another, which on AWS set the time, for a create and for an update.
// The validators are on.
func rounds(ctx context.Context, o options, scratch string) error {
	cases, err := benchCases(casesDirectory)
	if err != nil {
		return err
	}
	_, ours, err := prepare(ctx, o, scratch)
	if err != nil {
		return err
	}
	small := cases[0].configs[0]
	grown := config{Node: small.Clone()}
	grown.Get("Scheduling", "SlurmQueues").Elements()[0].Get("ComputeResources").Elements()[0].Set("MaxCount", document.NewInt(40))

	cloud := newAccount(small)
	defer cloud.Close()
	// An account's first cluster also sets up the artifact bucket.
	if _, err := ours.coldCreate(ctx, cloud, request{name: "first", config: small}); err != nil {
		return err
	}
	for _, step := range []struct {
		operation string
		request   request
	}{
		{"CreateStack", request{name: clusterName, config: small, validate: true}},
		{"UpdateStack", request{name: clusterName, config: grown, deployed: &small, validate: true}},
	} {
		counted, err := countRounds(ctx, ours, cloud, step.request, step.operation)
		if err != nil {
			return fmt.Errorf("count the rounds before %s: %w", step.operation, err)
		}
		fmt.Printf("\n%d rounds of AWS calls before %s\n", len(counted), step.operation)
		for i, calls := range counted {
			fmt.Printf("%4d  %s\n", i+1, strings.Join(slices.Sorted(slices.Values(calls)), ", "))
		}
	}
	return nil
}
