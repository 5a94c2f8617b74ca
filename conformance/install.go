package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const release = "3.14.2"

// requirements are what the release and connexion import.
func requirements() []string {
	packages := strings.Fields(`python=3.12 aws-cdk.core<2 boto3 flask=3.1 inflection jinja2 jmespath<1 jsonschema
		marshmallow<4 packaging=25 python-jsii=1.85.0 pyyaml requests setuptools<80 tabulate<=0.8.10 werkzeug`)
	for service := range strings.FieldsSeq(`batch cloudformation cloudwatch codebuild dynamodb ec2 efs events fsx iam
		imagebuilder lambda logs route53 sqs ssm`) {
		packages = append(packages, "aws-cdk.aws-"+service+"<2")
	}
	return packages
}

// install returns the environment in the user's cache directory, and makes it if it is not complete.
func install(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "clusterform", "parallelcluster-"+release)
	complete := filepath.Join(prefix, ".complete")
	if _, err := os.Stat(complete); err == nil {
		return prefix, nil
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		return "", errors.New("micromamba is needed to install ParallelCluster " + release + " and is not on the PATH. " +
			"Install it (https://mamba.readthedocs.io), or point -official or CLUSTERFORM_OFFICIAL at an environment " +
			"whose bin directory has a python with that release, and node")
	}
	fmt.Fprintf(os.Stderr, "Installing ParallelCluster %s from conda-forge into %s\n", release, prefix)
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	quietly := []string{"--yes", "--quiet", "--prefix", prefix}
	if _, err := micromamba(ctx, slices.Concat([]string{"create"}, quietly, condaForge, requirements())...); err != nil {
		return "", err
	}
	// The solver cannot place these two: connexion depends on a package that conda-forge lacks, and that only its
	// command line uses. An address bypasses the solver.
	for _, spec := range []string{"connexion=2.15.1", "aws-parallelcluster=" + release} {
		address, err := packageAddress(ctx, spec)
		if err != nil {
			return "", err
		}
		if _, err := micromamba(ctx, slices.Concat([]string{"install"}, quietly, []string{address})...); err != nil {
			return "", err
		}
	}
	return prefix, os.WriteFile(complete, nil, 0o644)
}

var condaForge = []string{"--override-channels", "--channel", "conda-forge"}

func packageAddress(ctx context.Context, spec string) (string, error) {
	out, err := micromamba(ctx, slices.Concat([]string{"search", "--json"}, condaForge, []string{spec})...)
	if err != nil {
		return "", err
	}
	var found struct {
		Result struct{ Pkgs []struct{ URL string } }
	}
	if err := json.Unmarshal(out, &found); err != nil || len(found.Result.Pkgs) == 0 {
		return "", fmt.Errorf("micromamba finds no %s on conda-forge", spec)
	}
	return found.Result.Pkgs[0].URL, nil
}

func micromamba(ctx context.Context, args ...string) ([]byte, error) {
	out, err := exec.CommandContext(ctx, "micromamba", args...).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("micromamba %s: %w\n%s", args[0], err, failure.Stderr)
	}
	return out, err
}
