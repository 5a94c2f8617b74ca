// The Lambda function: the provider of Custom::ParallelCluster or, inside a cluster's stack, one of its cleanup functions.
package main

import (
	"context"
	"log/slog"
	"os"
	"runtime"

	"github.com/aws/aws-lambda-go/lambda"

	"clusterform/internal/cleanup"
	"clusterform/internal/provider"
)

func main() {
	// The function mostly waits, on a fraction of one core. A second thread would only spend that on looking for work.
	runtime.GOMAXPROCS(1)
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
