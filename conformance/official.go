package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"clusterform/internal/localcloud"
	"clusterform/internal/testkit/lambdahost"
	"clusterform/internal/testkit/official"
)

//go:embed official.py
var libraryDriver string

// officialProcess is an official release. Starting it costs more than a case does, so one process serves them all, and
// it starts only when a case has no recording.
type officialProcess struct {
	version, scratch string
	// driver is a Python program that answers each line of JSON with another.
	driver string

	process  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	log      bytes.Buffer
}

// replay runs a case from its recording, and makes one if there is none that fits.
func (o *officialProcess) replay(ctx context.Context, c testCase) ([]outcome, recording, error) {
	key := sha256.New()
	fmt.Fprint(key, o.driver, c.validate)
	for _, config := range c.configs {
		fmt.Fprintf(key, "%q", config.text)
	}
	path, err := official.Cache("recordings", o.version, fmt.Sprintf("%x.json.gz", key.Sum(nil)))
	if err != nil {
		return nil, nil, err
	}
	steps := readRecording(path)
	if outcomes, err := try(ctx, &player{steps: steps}, c); !errors.Is(err, errStale) {
		return outcomes, steps, err
	}
	live := &recorder{release: o}
	outcomes, err := try(ctx, live, c)
	if err != nil {
		return nil, nil, err
	}
	return outcomes, live.steps, live.steps.write(path)
}

func (o *officialProcess) start(ctx context.Context) error {
	installed, err := official.Install(ctx, o.version)
	if err != nil {
		return err
	}
	// Without this cache, most of a start goes into unpacking the CDK.
	unpacked, err := official.Cache("jsii")
	if err != nil {
		return err
	}
	process := exec.CommandContext(ctx, installed.Python(), "-c", o.driver)
	process.Env = append(installed.Environment(o.scratch), "JSII_RUNTIME_PACKAGE_CACHE=enabled", "JSII_RUNTIME_PACKAGE_CACHE_ROOT="+unpacked)
	process.Stderr, process.WaitDelay = &o.log, time.Second
	if o.requests, err = process.StdinPipe(); err != nil {
		return err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	o.process, o.replies = process, json.NewDecoder(replies)
	return process.Start()
}

func (o *officialProcess) stop() {
	if o.process != nil {
		_ = o.requests.Close()
		_ = o.process.Wait()
		o.process = nil
	}
}

// ask sends the driver a line, and reads its answer.
func (o *officialProcess) ask(ctx context.Context, request, reply any) error {
	if o.process == nil {
		if err := o.start(ctx); err != nil {
			return err
		}
	}
	err := json.NewEncoder(o.requests).Encode(request)
	if err == nil {
		err = o.replies.Decode(reply)
	}
	if err != nil {
		o.stop()
		return fmt.Errorf("its process ended: %w\n%s", err, o.log.Bytes())
	}
	return nil
}

// awaitNextSecond comes before an update, whose wait condition the release names after the second.
func awaitNextSecond() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }

func officialRequest(environment []string, r request) map[string]any {
	return map[string]any{
		"environment": environment, "name": r.name, "region": r.config.region(), "config": string(r.config.text),
		"update": r.deployed != nil, "validate": r.validate,
	}
}

// officialReply is a reply of the ParallelCluster API, whether it accepts or refuses.
type officialReply struct {
	Accepted                      bool
	Message                       string
	ValidationMessages            []finding
	ConfigurationValidationErrors []finding
	UpdateValidationErrors        []struct{ Parameter string }
}

func (r officialReply) verdict() verdict {
	v := verdict{accepted: r.Accepted, message: r.Message}
	for _, each := range slices.Concat(r.ValidationMessages, r.ConfigurationValidationErrors) {
		v.message += " " + each.Message
		// This one stands for the schema, and is no validator.
		if each.Type != "ConfigSchemaValidator" {
			v.findings = append(v.findings, each)
		}
	}
	for _, each := range r.UpdateValidationErrors {
		v.message += " " + each.Parameter
		v.fields = append(v.fields, each.Parameter[strings.LastIndex(each.Parameter, ".")+1:])
	}
	return v
}

func (o *officialProcess) coldCreate(ctx context.Context, cloud *localcloud.Cloud, r request) (lambdahost.Result, error) {
	installed, err := official.Install(ctx, o.version)
	if err != nil {
		return lambdahost.Result{}, err
	}
	payload, err := json.Marshal(officialRequest(cloud.Environment(), r))
	if err != nil {
		return lambdahost.Result{}, err
	}
	result, err := lambdahost.Function{
		Command: []string{installed.Python(), "-c", o.driver}, Name: "official",
		Env: slices.Concat(installed.Environment(o.scratch), cloud.Environment()),
	}.Invoke(ctx, payload)
	if err != nil {
		return result, fmt.Errorf("%w\n%s", err, result.Log)
	}
	if reply := (officialReply{}); json.Unmarshal(result.Response, &reply) != nil || !reply.Accepted {
		return result, fmt.Errorf("it refused: %s", result.Response)
	}
	return result, nil
}
