package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
)

// describeWithPcluster asks the official CLI for a cluster's status, if that of the cluster's release is on the PATH.
func describeWithPcluster(ctx context.Context, release, region, cluster string) (string, error) {
	var answer struct{ Version, ClusterStatus string }
	ask := func(arguments ...string) error {
		output, err := exec.CommandContext(ctx, "pcluster", arguments...).Output()
		if err != nil {
			return fmt.Errorf("pcluster %s: %w: %s", arguments[0], err, output)
		}
		return json.Unmarshal(output, &answer)
	}
	if ask("version") != nil || answer.Version != release {
		return "", fmt.Errorf("%w, since pcluster %s is not on the PATH", errSkipped, release)
	}
	err := ask("describe-cluster", "--region", region, "--cluster-name", cluster)
	return answer.ClusterStatus, err
}
