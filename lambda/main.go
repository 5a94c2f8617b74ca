// The Lambda function: the provider of Custom::ParallelCluster or, inside a cluster's stack, one of its cleanup functions.
package main

import (
	"context"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"clusterform/internal/cleanup"
	"clusterform/internal/provider"
)

func main() {
	// The function mostly waits, on a fraction of one core. A second thread would only spend that on looking for work.
	runtime.GOMAXPROCS(1)
	debug.SetMemoryLimit(heapLimit(lambdacontext.MemoryLimitInMB))
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stdout, nil)))
	cfg, options, err := provider.FromEnvironment(context.Background())
	switch {
	case err != nil:
		slog.Error("cannot start", "error", err)
		os.Exit(1)
	case cleanup.Selected():
		lambda.Start(cleanup.New(cfg).Handle)
	default:
		lambda.Start(provider.New(cfg, options).Handle)
	}
}

// heapLimit makes the garbage collector work harder before Lambda would kill the function, which sends no reply.
// It leaves a quarter of the memory spare, and room for the program's own code.
func heapLimit(memoryMB int) int64 {
	const smallestMB, programMB = 128, 34
	return int64(max(memoryMB, smallestMB)*3/4-programMB) << 20
}
