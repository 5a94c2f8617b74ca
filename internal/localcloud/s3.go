package localcloud

import (
	"cmp"
	"encoding/xml"
	"io"
	"net/http"
	"strings"

	"github.com/johannesboyne/gofakes3"

	"clusterform/internal/facts"
	"clusterform/internal/localcloud/wire"
)

// s3Operation tells an operation by its method, its target and a key of its query. The first match counts.
type s3Operation struct {
	method          string
	onObject        bool
	query           string
	name, iamAction string
}

var s3Operations = []s3Operation{
	{http.MethodGet, true, "versionId", "GetObject", "GetObjectVersion"},
	{http.MethodGet, true, "", "GetObject", "GetObject"},
	{http.MethodHead, true, "versionId", "HeadObject", "GetObjectVersion"},
	{http.MethodHead, true, "", "HeadObject", "GetObject"},
	{http.MethodPut, true, "", "PutObject", "PutObject"},
	{http.MethodPost, true, "", "MultipartUpload", "PutObject"},
	{http.MethodDelete, true, "versionId", "DeleteObject", "DeleteObjectVersion"},
	{http.MethodDelete, true, "", "DeleteObject", "DeleteObject"},
	{http.MethodPost, false, "delete", "DeleteObjects", "DeleteObject"},
	{http.MethodHead, false, "", "HeadBucket", "ListBucket"},
	{http.MethodGet, false, "versions", "ListObjectVersions", "ListBucketVersions"},
	{http.MethodGet, false, "versioning", "GetBucketVersioning", "GetBucketVersioning"},
	{http.MethodGet, false, "location", "GetBucketLocation", "GetBucketLocation"},
	{http.MethodGet, false, "policy", "GetBucketPolicy", "GetBucketPolicy"},
	{http.MethodGet, false, "encryption", "GetBucketEncryption", "GetEncryptionConfiguration"},
	{http.MethodGet, false, "list-type", "ListObjectsV2", "ListBucket"},
	{http.MethodGet, false, "", "ListObjects", "ListBucket"},
	{http.MethodPut, false, "versioning", "PutBucketVersioning", "PutBucketVersioning"},
	{http.MethodPut, false, "policy", "PutBucketPolicy", "PutBucketPolicy"},
	{http.MethodPut, false, "encryption", "PutBucketEncryption", "PutEncryptionConfiguration"},
	{http.MethodPut, false, "publicAccessBlock", "PutPublicAccessBlock", "PutBucketPublicAccessBlock"},
	{http.MethodPut, false, "", "CreateBucket", "CreateBucket"},
	{http.MethodDelete, false, "", "DeleteBucket", "DeleteBucket"},
}

func (c *Cloud) s3Exchange(call Call, r *http.Request) exchange {
	name, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	query := r.URL.Query()
	call.Input = wire.Fields{"Bucket": name, "Key": key}
	for parameter := range query {
		call.Input[parameter] = query.Get(parameter)
	}
	for _, condition := range []string{"If-Match", "If-None-Match"} {
		if value := r.Header.Get(condition); value != "" {
			call.Input[condition] = value
		}
	}
	for _, known := range s3Operations {
		if known.method == r.Method && known.onObject == (key != "") && (known.query == "" || query.Has(known.query)) {
			call.Operation, call.Action = known.name, "s3:"+known.iamAction
			break
		}
	}
	call.Resource = strings.TrimSuffix("arn:"+facts.Partition(call.Region)+":s3:::"+name+"/"+key, "/")
	if call.Operation == "DeleteObjects" {
		describeBatch(&call, r)
	}
	if call.Input.Has("If-Match") && (r.Method == http.MethodPut || r.Method == http.MethodDelete) {
		call.Also = []string{"s3:GetObject"}
	}
	return exchange{call: call, protocol: wire.S3, act: func(w http.ResponseWriter) error {
		defer c.enter()()
		call.Time = c.now
		return c.storage.serve(w, r, call)
	}}
}

// describeBatch takes the first object of a DeleteObjects to stand for all.
func describeBatch(call *Call, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	var batch gofakes3.DeleteRequest
	if xml.Unmarshal(body, &batch) != nil || len(batch.Objects) == 0 {
		return
	}
	call.Resource += "/" + batch.Objects[0].Key
	if batch.Objects[0].VersionID != "" {
		call.Action = "s3:DeleteObjectVersion"
	}
}

// serve adds to gofakes3 what it lacks: regions, owners, bucket settings and conditional deletes.
func (s *storage) serve(w http.ResponseWriter, r *http.Request, call Call) error {
	name := call.Input.Text("Bucket")
	if call.Operation == "CreateBucket" {
		return s.createBucket(name, r, call)
	}
	b := s.buckets[name]
	if b == nil {
		return refuse("NoSuchBucket", "The specified bucket does not exist").withStatus(http.StatusNotFound)
	}
	w.Header().Set("X-Amz-Bucket-Region", b.Region)
	if call.Operation == "GetBucketLocation" {
		_, err := io.WriteString(w, "<LocationConstraint>"+strings.TrimPrefix(b.Region, "us-east-1")+"</LocationConstraint>")
		return err
	}
	if b.Region != call.Region {
		return refuse("PermanentRedirect", "The bucket you are attempting to access must be addressed using the specified endpoint.").
			withStatus(http.StatusMovedPermanently)
	}
	if expected := r.Header.Get("X-Amz-Expected-Bucket-Owner"); expected != "" && expected != b.Owner {
		return refuse("AccessDenied", "Access Denied").withStatus(http.StatusForbidden)
	}
	switch call.Operation {
	case "PutBucketPolicy", "PutBucketEncryption", "PutPublicAccessBlock":
		body, err := io.ReadAll(r.Body)
		b.settings[strings.TrimPrefix(call.Operation, "Put")] = body
		return err
	case "GetBucketPolicy", "GetBucketEncryption":
		body, set := b.settings[strings.TrimPrefix(call.Operation, "Get")]
		if !set {
			return refuse("NoSuch"+strings.TrimPrefix(call.Operation, "Get"), "The setting does not exist").withStatus(http.StatusNotFound)
		}
		_, err := w.Write(body)
		return err
	case "PutObject", "DeleteObject":
		if err := s.checkMatch(call); err != nil {
			return err
		}
	}
	return s.serveObjects(w, r, call)
}

func (s *storage) createBucket(name string, r *http.Request, call Call) error {
	var configuration struct{ LocationConstraint string }
	_ = xml.NewDecoder(r.Body).Decode(&configuration)
	switch existing, constraint := s.buckets[name], configuration.LocationConstraint; {
	case gofakes3.ValidateBucketName(name) != nil:
		return refuse("InvalidBucketName", "The specified bucket is not valid.")
	case constraint == "us-east-1":
		return refuse("InvalidLocationConstraint", "The specified location-constraint is not valid")
	case cmp.Or(constraint, "us-east-1") != call.Region:
		return refuse("IllegalLocationConstraintException", "The location constraint is incompatible with this region's endpoint.")
	case existing != nil && existing.Owner != Account:
		return refuse("BucketAlreadyExists", "The requested bucket name is not available.").withStatus(http.StatusConflict)
	case existing != nil:
		return refuse("BucketAlreadyOwnedByYou", "Your previous request to create the named bucket succeeded and you already own it.").
			withStatus(http.StatusConflict)
	}
	s.add(Bucket{Name: name, Region: call.Region, Unversioned: true})
	return nil
}

func (s *storage) checkMatch(call Call) error {
	wanted := call.Input.Text("If-Match")
	if wanted == "" {
		return nil
	}
	current, err := s.backend.HeadObject(call.Input.Text("Bucket"), call.Input.Text("Key"))
	if err != nil {
		return refuse("NoSuchKey", "The specified key does not exist.").withStatus(http.StatusNotFound)
	}
	if wanted != "*" && strings.Trim(wanted, `"`) != strings.Trim(gofakes3.FormatETag(current.Hash), `"`) {
		return refuse("PreconditionFailed", "At least one of the pre-conditions you specified did not hold").
			withStatus(http.StatusPreconditionFailed)
	}
	return nil
}
