package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"text/tabwriter"

	"clusterform/internal/document"
	"clusterform/internal/localcloud"
	"clusterform/internal/testkit/lambdahost"
)

// A coldStarter runs one create in a new process.
type coldStarter interface {
	coldCreate(ctx context.Context, cloud *localcloud.Cloud, r request) (lambdahost.Result, error)
}

// An account's first cluster also sets up the artifact bucket.
var clusters = []string{"first", "later"}

var measures = []struct{ label, format string }{
	{"seconds to CreateStack", "%.3f"}, {"CPU seconds", "%.3f"}, {"peak MB", "%.0f"},
}

// samples holds the runs' figures by cluster and measure.
type samples map[[2]string][]float64

func (s samples) median(cluster, measure string) float64 {
	values := slices.Sorted(slices.Values(s[[2]string{cluster, measure}]))
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func bench(ctx context.Context, o options, scratch string) error {
	if o.runs < 1 || len(o.patterns) > 0 {
		return errors.New("bench takes no cases, and -runs must be at least 1")
	}
	cases, err := benchCases(casesDirectory)
	if err != nil {
		return err
	}
	theirs, ours, err := prepare(ctx, o, scratch)
	if err != nil {
		return err
	}
	fmt.Printf("Medians of %d cold starts, on %d cores of %s/%s.\n", o.runs, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	for _, c := range cases {
		reference, candidate := samples{}, samples{}
		// The two take turns, so that a busy spell on the machine falls on both.
		for range o.runs {
			if err := reference.measure(ctx, theirs, c.configs[0], o.validate); err != nil {
				return fmt.Errorf("%s with the official release: %w", c.name, err)
			}
			if err := candidate.measure(ctx, ours, c.configs[0], o.validate); err != nil {
				return fmt.Errorf("%s with Clusterform: %w", c.name, err)
			}
		}
		if err := printTable(c.name, reference, candidate); err != nil {
			return err
		}
	}
	return rounds(ctx, o, scratch)
}

// benchCases returns the small config, and the same with its queue fifty times.
func benchCases(directory string) ([]testCase, error) {
	small, err := readConfigs(filepath.Join(directory, "bench", "small.yaml"))
	if err != nil {
		return nil, err
	}
	large := config{Node: small[0].Clone()}
	queues := document.NewList()
	for i := range 50 {
		queue := large.Get("Scheduling", "SlurmQueues").Elements()[0].Clone()
		queue.Set("Name", document.NewString(fmt.Sprint("queue-", i)))
		queues.Items = append(queues.Items, queue)
	}
	large.Get("Scheduling").Set("SlurmQueues", queues)
	large.text, err = large.YAML()
	return []testCase{{name: "one queue", configs: small}, {name: "fifty queues", configs: []config{large}}}, err
}

func (s samples) measure(ctx context.Context, side coldStarter, c config, validate bool) error {
	cloud := newAccount(c)
	defer cloud.Close()
	for _, cluster := range clusters {
		result, err := side.coldCreate(ctx, cloud, request{name: cluster, config: c, validate: validate})
		if err != nil {
			return err
		}
		creates := slices.DeleteFunc(cloud.Calls(), func(call localcloud.Call) bool { return call.Operation != "CreateStack" })
		submitted := creates[len(creates)-1].Time.Sub(result.Started)
		for i, value := range []float64{submitted.Seconds(), result.CPU.Seconds(), float64(result.PeakMemory) / (1 << 20)} {
			key := [2]string{cluster, measures[i].label}
			s[key] = append(s[key], value)
		}
	}
	return nil
}

func printTable(name string, reference, candidate samples) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "\n%s\t\tofficial\tClusterform\tratio\n", name)
	for _, cluster := range clusters {
		for _, m := range measures {
			theirs, ours := reference.median(cluster, m.label), candidate.median(cluster, m.label)
			fmt.Fprintf(table, "%s cluster\t%s\t"+m.format+"\t"+m.format+"\t%.1f\n", cluster, m.label, theirs, ours, theirs/ours)
		}
	}
	return table.Flush()
}
