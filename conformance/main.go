// Command conformance compares Clusterform's function with the official ParallelCluster release, on the local cloud.
//
//	go run ./conformance [flags] [PATTERN...]   deploy each case with both, and list the differences
//	go run ./conformance boot [flags]           run both sides' boot scripts in a sandbox, and list the differences
//	go run ./conformance bench [flags]          time a cold create with both, and then do what rounds does
//	go run ./conformance rounds [flags]         list the function's AWS calls that wait for one another
//
// Run it from the project's root. docs/conformance.md says what is compared.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"clusterform/internal/release"
)

type options struct {
	release            string
	validate           bool
	seed, mixes        uint64
	most, runs, sample int
	patterns           []string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	var o options
	flags := flag.NewFlagSet("conformance", flag.ExitOnError)
	flags.StringVar(&o.release, "release", release.Newest().Version, "the official `version` to compare with, or all that are built in")
	flags.Func("official", "a Python environment `directory` that holds that release (default $CLUSTERFORM_OFFICIAL, else one is installed)",
		func(directory string) error { return os.Setenv("CLUSTERFORM_OFFICIAL", directory) })
	flags.BoolVar(&o.validate, "validate", false, "leave the validators on in every case")
	flags.IntVar(&o.most, "most", 10, "how many differences to print for a case")
	command := compareStacks
	switch first := append(args, "")[0]; first {
	case "bench":
		command, args = bench, args[1:]
		flags.IntVar(&o.runs, "runs", 3, "how many runs to take the median of")
	case "boot":
		command, args = compareBoots, args[1:]
	case "rounds":
		command, args = rounds, args[1:]
	default:
		flags.IntVar(&o.sample, "sample", 1, "take one case in `N`, and others for each release")
		flags.Uint64Var(&o.seed, "seed", 1, "the number of the first random mix")
		flags.Uint64Var(&o.mixes, "mixes", 15, "how many random configs to add, and as many random updates")
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	o.patterns = flags.Args()
	if _, err := os.Stat(casesDirectory); err != nil {
		return errors.New("run this from the project's root, where " + casesDirectory + " is")
	}
	scratch, err := os.MkdirTemp("", "conformance-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	versions := []string{o.release}
	if o.release == "all" {
		versions = release.Versions()
	}
	var failures []error
	for _, o.release = range versions {
		failures = append(failures, command(ctx, o, scratch))
	}
	return errors.Join(failures...)
}

// prepare returns the two sides.
func prepare(ctx context.Context, o options, scratch string) (*officialProcess, function, error) {
	nearest := release.Nearest(o.release).Version
	if nearest != o.release {
		fmt.Printf("%s is not built in, and is compared with Clusterform's %s.\n", o.release, nearest)
	}
	ours, err := buildFunction(ctx, ".", nearest)
	return &officialProcess{version: o.release, driver: libraryDriver, scratch: scratch}, ours, err
}

func compareStacks(ctx context.Context, o options, scratch string) error {
	cases, err := selectCases(o)
	if err != nil {
		return err
	}
	// The version alone is no difference.
	sameVersion := strings.NewReplacer(release.Nearest(o.release).Version, o.release)
	return compareCases(ctx, o, scratch, cases, func(reference, candidate []outcome) ([]string, error) {
		for i := range candidate {
			candidate[i].cluster = candidate[i].cluster.normalized(sameVersion)
		}
		return compare(reference, candidate), nil
	})
}

// compareCases deploys each case with both sides, and reports what differ finds.
func compareCases(ctx context.Context, o options, scratch string, cases []testCase, differ func(reference, candidate []outcome) ([]string, error)) error {
	theirs, ours, err := prepare(ctx, o, scratch)
	if err != nil {
		return err
	}
	defer theirs.stop()

	cases = suiting(cases, o.release)
	failed := 0
	for _, c := range cases {
		reference, _, err := theirs.replay(ctx, c)
		if err != nil {
			return fmt.Errorf("%s with ParallelCluster %s: %w", c.name, o.release, err)
		}
		candidate, err := try(ctx, ours, c)
		if err != nil {
			return fmt.Errorf("%s with Clusterform: %w", c.name, err)
		}
		differences, err := differ(reference, candidate)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		// Two refusals agree, but show nothing about a config that is meant to deploy.
		if create := reference[0]; !create.accepted && !c.validate && len(differences) == 0 {
			differences = []string{"both refuse to create it: " + oneLine(create.message)}
		}
		report(c.name, reference, differences, o.most)
		failed += min(len(differences), 1)
	}
	fmt.Printf("%s: %d the same, %d different\n", o.release, len(cases)-failed, failed)
	if failed > 0 {
		return errors.New("some cases differ from ParallelCluster " + o.release)
	}
	return nil
}

func report(name string, reference []outcome, differences []string, most int) {
	verdict := "same"
	if len(differences) > 0 {
		verdict = "DIFFERS"
	}
	fmt.Printf("%-7s %-52s %s\n", verdict, name, summarize(reference))
	for i, line := range differences {
		if i == most {
			fmt.Printf("    and %d more\n", len(differences)-most)
			break
		}
		fmt.Println("   ", line)
	}
}
