package localcloud

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/johannesboyne/gofakes3"
)

const maxListedKeys = 1000

// serveObjects answers from gofakes3's in-memory backend. That module's own server looks methods up by reflection,
// which makes the linker keep every method of every SDK client, and doubles the CLI's size.
func (s *storage) serveObjects(w http.ResponseWriter, r *http.Request, call Call) error {
	result, err := s.dispatch(w, r, call)
	var failure gofakes3.Error
	if errors.As(err, &failure) {
		code := failure.ErrorCode()
		return refuse(string(code), "%s", cmp.Or(code.Message(), string(code))).withStatus(code.Status())
	}
	if err != nil || result == nil {
		return err
	}
	return xml.NewEncoder(w).Encode(result)
}

// dispatch returns the reply's body if that is XML.
func (s *storage) dispatch(w http.ResponseWriter, r *http.Request, call Call) (any, error) {
	name, key, version := call.Input.Text("Bucket"), call.Input.Text("Key"), gofakes3.VersionID(call.Input.Text("versionId"))
	switch call.Operation {
	case "HeadBucket":
		return nil, nil
	case "DeleteBucket":
		err := s.backend.DeleteBucket(name)
		if err == nil {
			delete(s.buckets, name)
		}
		return nil, err
	case "GetBucketVersioning":
		return s.backend.VersioningConfiguration(name)
	case "PutBucketVersioning":
		var wanted gofakes3.VersioningConfiguration
		if xml.NewDecoder(r.Body).Decode(&wanted) != nil {
			return nil, gofakes3.ErrMalformedXML
		}
		s.buckets[name].versionedFrom = call.Time.Add(s.versioningDelay)
		return nil, s.backend.SetVersioningConfiguration(name, wanted)
	case "GetObject", "HeadObject":
		return nil, s.getObject(w, r, name, key, version)
	case "PutObject":
		return nil, s.putObject(w, r, call)
	case "DeleteObject":
		return nil, s.deleteObject(w, name, key, version)
	case "DeleteObjects":
		var batch gofakes3.DeleteRequest
		if xml.NewDecoder(r.Body).Decode(&batch) != nil {
			return nil, gofakes3.ErrMalformedXML
		}
		return s.backend.DeleteMultiVersions(name, batch.Objects...)
	case "ListObjects", "ListObjectsV2":
		return s.listObjects(call)
	case "ListObjectVersions":
		return s.listVersions(call)
	}
	return nil, gofakes3.ErrNotImplemented
}

func (s *storage) getObject(w http.ResponseWriter, r *http.Request, name, key string, version gofakes3.VersionID) error {
	object, err := s.backend.GetObjectVersion(name, key, version, nil)
	if err != nil {
		return err
	}
	if object.IsDeleteMarker {
		return gofakes3.ErrNoSuchKey
	}
	for header, value := range object.Metadata {
		w.Header().Set(header, value)
	}
	setVersion(w, object.VersionID)
	w.Header().Set("ETag", gofakes3.FormatETag(object.Hash))
	w.Header().Set("Content-Length", strconv.FormatInt(object.Size, 10))
	if r.Method == http.MethodGet {
		_, err = io.Copy(w, object.Contents)
	}
	return err
}

func (s *storage) putObject(w http.ResponseWriter, r *http.Request, call Call) error {
	name, key := call.Input.Text("Bucket"), call.Input.Text("Key")
	if len(key) > gofakes3.KeySizeLimit {
		return gofakes3.ErrKeyTooLong
	}
	metadata, size := map[string]string{"Last-Modified": call.Time.UTC().Format(http.TimeFormat)}, 0
	for header := range r.Header {
		own, isUsers := strings.CutPrefix(header, "X-Amz-Meta-")
		if isUsers || header == "Content-Type" {
			metadata[header] = r.Header.Get(header)
		}
		if isUsers {
			size += len(own) + len(metadata[header])
		}
	}
	if size > gofakes3.DefaultMetadataSizeLimit {
		return gofakes3.ErrMetadataTooLarge
	}
	var conditions gofakes3.PutConditions
	if absent := call.Input.Text("If-None-Match"); absent != "" {
		conditions.IfNoneMatch = &absent
	}
	result, err := s.backend.PutObject(name, key, metadata, r.Body, r.ContentLength, &conditions)
	if err != nil {
		return err
	}
	written, err := s.backend.HeadObject(name, key)
	if err != nil {
		return err
	}
	if !call.Time.Before(s.buckets[name].versionedFrom) {
		setVersion(w, result.VersionID)
	}
	w.Header().Set("ETag", gofakes3.FormatETag(written.Hash))
	return nil
}

func (s *storage) deleteObject(w http.ResponseWriter, name, key string, version gofakes3.VersionID) (err error) {
	var result gofakes3.ObjectDeleteResult
	if version == "" {
		result, err = s.backend.DeleteObject(name, key)
	} else {
		result, err = s.backend.DeleteObjectVersion(name, key, version)
	}
	if err == nil {
		setVersion(w, result.VersionID)
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (s *storage) listObjects(call Call) (any, error) {
	prefix, limit := listing(call)
	marker := cmp.Or(call.Input.Text("continuation-token"), call.Input.Text("start-after"), call.Input.Text("marker"))
	page, err := s.backend.ListBucket(call.Input.Text("Bucket"), prefix, gofakes3.ListBucketPage{Marker: marker, HasMarker: marker != "", MaxKeys: limit})
	if err != nil {
		return nil, err
	}
	return gofakes3.ListBucketResultV2{
		ListBucketResultBase: gofakes3.ListBucketResultBase{
			Name: call.Input.Text("Bucket"), Prefix: prefix.Prefix, MaxKeys: limit,
			Contents: page.Contents, CommonPrefixes: page.CommonPrefixes, IsTruncated: page.IsTruncated,
		},
		KeyCount: int64(len(page.Contents) + len(page.CommonPrefixes)), NextContinuationToken: page.NextMarker,
	}, nil
}

func (s *storage) listVersions(call Call) (any, error) {
	prefix, limit := listing(call)
	key, version := call.Input.Text("key-marker"), gofakes3.VersionID(call.Input.Text("version-id-marker"))
	page, err := s.backend.ListBucketVersions(call.Input.Text("Bucket"), prefix, &gofakes3.ListBucketVersionsPage{
		KeyMarker: key, HasKeyMarker: key != "", VersionIDMarker: version, HasVersionIDMarker: version != "", MaxKeys: limit,
	})
	if err != nil {
		return nil, err
	}
	// What was written while versioning was off has the version id "null".
	for _, item := range page.Versions {
		if object, ok := item.(*gofakes3.Version); ok {
			object.VersionID = cmp.Or(object.VersionID, "null")
		}
	}
	return page, nil
}

func listing(call Call) (prefix *gofakes3.Prefix, limit int64) {
	start, delimiter := call.Input.Text("prefix"), call.Input.Text("delimiter")
	limit, _ = strconv.ParseInt(call.Input.Text("max-keys"), 10, 64)
	return &gofakes3.Prefix{Prefix: start, HasPrefix: start != "", Delimiter: delimiter, HasDelimiter: delimiter != ""},
		min(cmp.Or(limit, maxListedKeys), maxListedKeys)
}

func setVersion(w http.ResponseWriter, version gofakes3.VersionID) {
	if version != "" {
		w.Header().Set("X-Amz-Version-Id", string(version))
	}
}
