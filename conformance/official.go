package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clusterform/internal/localcloud"
	"clusterform/internal/testkit/lambdahost"
)

//go:embed official.py
var driver string

// official is the official release. Starting it costs more than a case does, so one process serves them all.
type official struct {
	python      string
	environment []string

	process  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	log      bytes.Buffer
}

func findOfficial(ctx context.Context, prefix, scratch string) (*official, error) {
	var err error
	if prefix == "" {
		if prefix, err = install(ctx); err != nil {
			return nil, err
		}
	}
	bin, err := filepath.Abs(filepath.Join(prefix, "bin"))
	if err != nil {
		return nil, err
	}
	o := &official{python: filepath.Join(bin, "python"), environment: []string{
		// The release orders some lists by hash. An empty home keeps it away from the user's AWS files.
		"PYTHONHASHSEED=0", "HOME=" + scratch, "TMPDIR=" + scratch, "PATH=" + bin + ":/usr/bin:/bin",
	}}
	const ask = "from importlib.metadata import version; print(version('aws-parallelcluster'))"
	out, err := exec.CommandContext(ctx, o.python, "-c", ask).Output()
	if err != nil {
		return nil, fmt.Errorf("%s has no bin/python with aws-parallelcluster installed: %w", prefix, err)
	}
	if found := strings.TrimSpace(string(out)); found != release {
		return nil, fmt.Errorf("%s has ParallelCluster %s, and the comparison needs %s", prefix, found, release)
	}
	return o, nil
}

func (o *official) start(ctx context.Context) (err error) {
	o.process = exec.CommandContext(ctx, o.python, "-c", driver)
	o.process.Env, o.process.Stderr, o.process.WaitDelay = o.environment, &o.log, time.Second
	if o.requests, err = o.process.StdinPipe(); err != nil {
		return err
	}
	replies, err := o.process.StdoutPipe()
	if err != nil {
		return err
	}
	o.replies = json.NewDecoder(replies)
	return o.process.Start()
}

// stop may be called twice.
func (o *official) stop() {
	_ = o.requests.Close()
	_ = o.process.Wait()
}

// officialReply is a reply of the ParallelCluster API, whether it accepts or refuses.
type officialReply struct {
	Accepted                      bool
	Message                       string
	ValidationMessages            []finding
	ConfigurationValidationErrors []finding
	UpdateValidationErrors        []struct{ Parameter string }
}

func officialRequest(cloud *localcloud.Cloud, r request) map[string]any {
	return map[string]any{
		"environment": cloud.Environment(), "name": r.name, "region": r.config.region(), "config": string(r.config.text),
		"update": r.deployed != nil, "validate": r.validate,
	}
}

func (o *official) deploy(_ context.Context, cloud *localcloud.Cloud, r request) (verdict, error) {
	if r.deployed != nil {
		// It names an update's wait condition after the second, which must not be the create's.
		time.Sleep(time.Second)
	}
	var reply officialReply
	err := json.NewEncoder(o.requests).Encode(officialRequest(cloud, r))
	if err == nil {
		err = o.replies.Decode(&reply)
	}
	if err != nil {
		o.stop()
		return verdict{}, fmt.Errorf("its process ended: %w\n%s", err, o.log.Bytes())
	}
	v := verdict{accepted: reply.Accepted, message: reply.Message}
	for _, each := range slices.Concat(reply.ValidationMessages, reply.ConfigurationValidationErrors) {
		v.message += " " + each.Message
		// This one stands for the schema, and is no validator.
		if each.Type != "ConfigSchemaValidator" {
			v.findings = append(v.findings, each)
		}
	}
	for _, each := range reply.UpdateValidationErrors {
		v.message += " " + each.Parameter
		v.fields = append(v.fields, each.Parameter[strings.LastIndex(each.Parameter, ".")+1:])
	}
	return v, nil
}

func (o *official) coldCreate(ctx context.Context, cloud *localcloud.Cloud, r request) (lambdahost.Result, error) {
	payload, err := json.Marshal(officialRequest(cloud, r))
	if err != nil {
		return lambdahost.Result{}, err
	}
	result, err := lambdahost.Function{
		Command: []string{o.python, "-c", driver}, Env: slices.Concat(o.environment, cloud.Environment()), Name: "official",
	}.Invoke(ctx, payload)
	if err != nil {
		return result, fmt.Errorf("%w\n%s", err, result.Log)
	}
	if reply := (officialReply{}); json.Unmarshal(result.Response, &reply) != nil || !reply.Accepted {
		return result, fmt.Errorf("it refused: %s", result.Response)
	}
	return result, nil
}
