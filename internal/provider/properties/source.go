package properties

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clusterform/internal/aws/s3object"
	"clusterform/internal/config"
	"clusterform/internal/document"
)

// The three ways to give a config.
const (
	jsonProperty   = "ParallelClusterConfigJson"
	objectProperty = "ClusterConfiguration"
	uriProperty    = "ConfigS3Uri"
)

// Source is where a resource's config comes from.
type Source struct {
	// Object is zero unless the config is in S3.
	Object  s3object.Location
	Version string

	variables map[string]string
	revision  string
	json      string
	yaml      string
	// erased is a config given as an object, whose scalars CloudFormation has turned into text.
	erased json.RawMessage
}

func (s *Source) readObject(raw json.RawMessage) error {
	switch raw[0] {
	case '{':
		s.erased = raw
		return nil
	case '"':
		return text(&s.yaml)(raw)
	default:
		return errors.New("must be a map or YAML text")
	}
}

// InS3 reports whether the config must be fetched.
func (s Source) InS3() bool { return s.Object != s3object.Location{} }

// Name is the property that gives the config.
func (s Source) Name() string {
	switch {
	case s.InS3():
		return uriProperty
	case s.json != "":
		return jsonProperty
	default:
		return objectProperty
	}
}

// Digest changes when a config in S3 is to be read again.
func (s Source) Digest() string {
	encoded, _ := json.Marshal([]any{s.Object, s.Version, s.variables, s.revision}) // Text always encodes.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}

// Config parses the config. fetched is the S3 object's content, if the source is InS3.
func (s Source) Config(fetched []byte) (*document.Node, error) {
	doc, err := s.parse(fetched)
	if err == nil && doc.Kind != document.Map {
		err = fmt.Errorf("a config must be a map, not %s", doc.Kind)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name(), err)
	}
	return doc, nil
}

func (s Source) parse(fetched []byte) (*document.Node, error) {
	switch {
	case s.InS3():
		doc, err := document.Parse(fetched)
		if err != nil {
			return nil, err
		}
		return s.filled(doc)
	case s.json != "":
		return document.ParseJSON([]byte(s.json))
	case s.erased != nil:
		doc, err := document.ParseJSON(s.erased)
		if err != nil {
			return nil, err
		}
		return config.Restore(doc), nil
	default:
		return document.Parse([]byte(s.yaml))
	}
}

// filled replaces ${Name} in the parsed strings, in one pass, so that a value can only ever be text.
func (s Source) filled(doc *document.Node) (*document.Node, error) {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s.variables)) {
		pairs = append(pairs, "${"+name+"}", s.variables[name])
	}
	replacer, room := strings.NewReplacer(pairs...), &boundedText{left: document.MaxSize}
	var fill func(*document.Node) error
	fill = func(node *document.Node) (err error) {
		if node.Kind == document.String {
			room.text.Reset()
			_, err = replacer.WriteString(room, node.Text)
			node.Text = room.text.String()
		}
		for _, item := range node.Items {
			err = cmp.Or(err, fill(item))
		}
		for _, field := range node.Fields {
			err = cmp.Or(err, fill(field.Value))
		}
		return err
	}
	// An alias shares its anchor's nodes, which must not be filled twice.
	doc = doc.Clone()
	return doc, fill(doc)
}

// boundedText refuses to take more than a number of bytes in all.
type boundedText struct {
	text strings.Builder
	left int
}

func (b *boundedText) Write(p []byte) (int, error) {
	if b.left -= len(p); b.left < 0 {
		return 0, errors.New("with ConfigVariables filled in, the config is larger than the limit of 1 MB")
	}
	return b.text.Write(p)
}

// RegionOf returns the region of the cluster: the property, else the config's, else the fallback. The config may be nil.
func (p Properties) RegionOf(doc *document.Node, fallback string) (string, error) {
	configured := doc.Get("Region").Scalar()
	switch {
	case configured == "":
		return cmp.Or(p.Region, fallback), nil
	case p.Region != "" && p.Region != configured:
		return "", fmt.Errorf("the Region property is %s, but the Region in %s is %.80q: make them agree", p.Region, p.Source.Name(), configured)
	}
	if err := regionName.check(configured); err != nil {
		return "", fmt.Errorf("%s: Region %w", p.Source.Name(), err)
	}
	return configured, nil
}
