package localcloud

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"clusterform/internal/cfntemplate/evaluate"
	"clusterform/internal/clock"
)

// Bucket is an S3 bucket. Its zero fields mean Region, Account and a bucket that keeps versions.
type Bucket struct {
	Name, Region, Owner string
	Unversioned         bool
}

type bucket struct {
	Bucket
	settings map[string][]byte
	// versionedFrom is when a PutBucketVersioning has propagated.
	versionedFrom time.Time
}

type storage struct {
	backend         *s3mem.Backend
	buckets         map[string]*bucket
	versioningDelay time.Duration
}

type timeSource struct{ clock.Clock }

func (t timeSource) Since(moment time.Time) time.Duration { return t.Now().Sub(moment) }

func newStorage(timer clock.Clock) *storage {
	backend := s3mem.New(s3mem.WithTimeSource(timeSource{timer}))
	return &storage{backend: backend, buckets: map[string]*bucket{}}
}

func (s *storage) add(b Bucket) {
	b.Region, b.Owner = cmp.Or(b.Region, Region), cmp.Or(b.Owner, Account)
	must(s.backend.CreateBucket(b.Name))
	if !b.Unversioned {
		must(s.backend.SetVersioningConfiguration(b.Name, gofakes3.VersioningConfiguration{Status: gofakes3.VersioningEnabled}))
	}
	s.buckets[b.Name] = &bucket{Bucket: b, settings: map[string][]byte{}}
}

func (s *storage) read(name, key, version string) ([]byte, error) {
	object, err := s.backend.GetObjectVersion(name, key, gofakes3.VersionID(version), nil)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(object.Contents)
}

var virtualHost = regexp.MustCompile(`^(.+)\.s3[.-]`)

// readURL reads a TemplateURL. One that names no bucket of this cloud is evaluate.ErrForeign.
func (s *storage) readURL(address string) (string, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return "", refuse("ValidationError", "TemplateURL must be a supported URL.")
	}
	path := strings.TrimPrefix(parsed.Path, "/")
	if host := virtualHost.FindStringSubmatch(parsed.Host); host != nil {
		path = host[1] + "/" + path
	}
	name, key, _ := strings.Cut(path, "/")
	if s.buckets[name] == nil {
		return "", fmt.Errorf("S3 error: The specified bucket does not exist: %w", evaluate.ErrForeign)
	}
	body, err := s.read(name, key, parsed.Query().Get("versionId"))
	if err != nil {
		return "", fmt.Errorf("S3 error: %w", err)
	}
	return string(body), nil
}

// AddBucket creates a bucket.
func (c *Cloud) AddBucket(b Bucket) {
	defer c.enter()()
	c.storage.add(b)
}

// SetVersioningDelay sets how long uploads get no version id after a PutBucketVersioning. The default is 0.
func (c *Cloud) SetVersioningDelay(d time.Duration) {
	defer c.enter()()
	c.storage.versioningDelay = d
}

// Put writes an object and returns its version id, which is empty in an unversioned bucket.
func (c *Cloud) Put(bucket, key string, body []byte) (version string) {
	defer c.enter()()
	result, err := c.storage.backend.PutObject(bucket, key, map[string]string{}, bytes.NewReader(body), int64(len(body)), nil)
	must(err)
	return string(result.VersionID)
}

// Object returns an object's current content.
func (c *Cloud) Object(bucket, key string) (body []byte, exists bool) {
	defer c.enter()()
	body, err := c.storage.read(bucket, key, "")
	return body, err == nil
}

// Version returns the id of an object's current version, or "".
func (c *Cloud) Version(bucket, key string) string {
	defer c.enter()()
	if object, err := c.storage.backend.HeadObject(bucket, key); err == nil {
		return string(object.VersionID)
	}
	return ""
}

// Keys lists the objects under a prefix, in order.
func (c *Cloud) Keys(bucket, prefix string) []string {
	defer c.enter()()
	list, err := c.storage.backend.ListBucket(bucket, &gofakes3.Prefix{HasPrefix: true, Prefix: prefix}, gofakes3.ListBucketPage{})
	if err != nil {
		return nil
	}
	var keys []string
	for _, object := range list.Contents {
		keys = append(keys, object.Key)
	}
	return keys
}

// Versions counts the versions and delete markers under a prefix.
func (c *Cloud) Versions(bucket, prefix string) int {
	defer c.enter()()
	list, _ := c.storage.backend.ListBucketVersions(bucket, &gofakes3.Prefix{HasPrefix: true, Prefix: prefix}, nil)
	return len(list.Versions)
}

func must(err error) {
	if err != nil {
		panic("localcloud: " + err.Error())
	}
}
