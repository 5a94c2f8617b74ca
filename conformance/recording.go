package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"clusterform/internal/localcloud"
)

// A recording is what the official release did in each step of a case. It needs seconds for a template, so its calls
// are kept and sent again. That is sound for as long as the local cloud gives them the same answers, which is checked.
type recording []recordedStep

type recordedStep struct {
	Calls []recordedCall
	Reply officialReply
}

type recordedCall struct {
	Method, URI string
	Header      http.Header
	Body        []byte
	// Answer is a digest. ObjectVersion is the id that S3 gave an upload, which is new each time.
	Answer, ObjectVersion string
}

// errStale says that the official release must run again.
var errStale = errors.New("the recording no longer fits the local cloud")

// volatile matches what differs between two equal answers.
var volatile = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.]*|(?i:<requestId>[^<]*</requestId>)`)

// send passes the call to the cloud, and returns it with the answer noted.
func (c recordedCall) send(ctx context.Context, cloud *localcloud.Cloud, w http.ResponseWriter) (recordedCall, error) {
	request, err := http.NewRequestWithContext(ctx, c.Method, cloud.URL+c.URI, bytes.NewReader(c.Body))
	if err != nil {
		return c, err
	}
	request.Header = c.Header
	response, err := cloud.Config().HTTPClient.Do(request)
	if err != nil {
		return c, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, _ = w.Write(body) // The release reports a broken connection itself.

	// These two answer with what the release has stored, under ids that are new each time.
	if scope := c.Header.Get("Authorization"); strings.Contains(scope, "/s3/") || strings.Contains(scope, "/cloudformation/") {
		body = nil
	}
	c.Answer = fmt.Sprintf("%d %x", response.StatusCode, sha256.Sum256(volatile.ReplaceAll(body, nil)))
	if c.Method == http.MethodPut {
		c.ObjectVersion = response.Header.Get("X-Amz-Version-Id")
	}
	return c, err
}

// recorder is the official release, behind a proxy that notes its calls.
type recorder struct {
	release *officialProcess
	steps   recording
}

func (r *recorder) deploy(ctx context.Context, cloud *localcloud.Cloud, request request) (verdict, error) {
	var (
		mutex sync.Mutex
		step  recordedStep
		fault error
	)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, in *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		body, readErr := io.ReadAll(in.Body)
		// A checksum would not fit a body in which a replay has changed an object's version.
		maps.DeleteFunc(in.Header, func(name string, _ []string) bool {
			return name == "Content-Md5" || name == "Expect" || strings.Contains(name, "Checksum")
		})
		call, err := recordedCall{Method: in.Method, URI: in.RequestURI, Header: in.Header, Body: body}.send(ctx, cloud, w)
		step.Calls, fault = append(step.Calls, call), errors.Join(fault, readErr, err)
	}))
	if request.deployed != nil {
		awaitNextSecond()
	}
	environment := append(cloud.Environment(), "AWS_ENDPOINT_URL="+proxy.URL)
	err := r.release.ask(ctx, officialRequest(environment, request), &step.Reply)
	proxy.Close()
	r.steps = append(r.steps, step)
	return step.Reply.verdict(), errors.Join(err, fault)
}

// player stands for the official release.
type player struct {
	steps recording
	// versions pairs each recorded object version with the one that this run got.
	versions []string
}

func (p *player) deploy(ctx context.Context, cloud *localcloud.Cloud, _ request) (verdict, error) {
	if len(p.steps) == 0 {
		return verdict{}, errStale
	}
	step := p.steps[0]
	p.steps = p.steps[1:]
	for _, recorded := range step.Calls {
		renew := strings.NewReplacer(p.versions...)
		recorded.URI, recorded.Body = renew.Replace(recorded.URI), []byte(renew.Replace(string(recorded.Body)))
		sent, err := recorded.send(ctx, cloud, httptest.NewRecorder())
		if err != nil {
			return verdict{}, err
		}
		if sent.Answer != recorded.Answer {
			return verdict{}, errStale
		}
		if old, now := recorded.ObjectVersion, sent.ObjectVersion; old != "" {
			p.versions = append(p.versions, old, now, url.QueryEscape(old), url.QueryEscape(now))
		}
	}
	return step.Reply.verdict(), nil
}

// readRecording returns nil for a file that is missing or damaged.
func readRecording(path string) recording {
	packed, _ := os.ReadFile(path)
	var steps recording
	if text, err := gzip.NewReader(bytes.NewReader(packed)); err != nil || json.NewDecoder(text).Decode(&steps) != nil {
		return nil
	}
	return steps
}

func (r recording) write(path string) error {
	var packed bytes.Buffer
	text := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(text).Encode(r), text.Close(), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o644)
}
