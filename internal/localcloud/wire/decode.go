package wire

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"strconv"
	"strings"
)

// Decode reads a request's body. A query's lists keep their names on the wire, which in EC2 are singular.
func (p Protocol) Decode(body []byte) (Fields, error) {
	switch {
	case len(body) == 0 || p == S3:
		return Fields{}, nil
	case p == Query || p == EC2:
		return decodeQuery(string(body))
	case p == RestXML:
		root, err := decodeElement(xml.NewDecoder(bytes.NewReader(body)))
		if document, ok := root.(map[string]any); ok {
			for name := range document {
				return Fields(document).Child(name), err
			}
		}
		return nil, errors.New("the body is not XML")
	default:
		fields := Fields{}
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.UseNumber()
		return fields, decoder.Decode(&fields)
	}
}

// decodeQuery turns keys such as Tags.member.1.Key into structures and lists.
func decodeQuery(body string) (Fields, error) {
	values, err := url.ParseQuery(body)
	root := map[string]any{}
	for key := range values {
		parts := strings.Split(strings.ReplaceAll(key, ".member.", "."), ".")
		node := root
		for _, part := range parts[:len(parts)-1] {
			child, ok := node[part].(map[string]any)
			if !ok {
				child = map[string]any{}
				node[part] = child
			}
			node = child
		}
		node[parts[len(parts)-1]] = values.Get(key)
	}
	withLists(root)
	return root, err
}

// withLists replaces the maps whose keys count from 1.
func withLists(value any) any {
	node, ok := value.(map[string]any)
	if !ok {
		return value
	}
	for key, child := range node {
		node[key] = withLists(child)
	}
	if node["1"] == nil {
		return node
	}
	items := make([]any, len(node))
	for i := range items {
		items[i] = node[strconv.Itoa(i+1)]
	}
	return items
}

// decodeElement returns the text of the open element, or its children by name. A repeated name gives a list.
func decodeElement(decoder *xml.Decoder) (any, error) {
	var text string
	children := Fields{}
	for {
		token, err := decoder.Token()
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		switch token := token.(type) {
		case xml.CharData:
			text += string(token)
		case xml.StartElement:
			child, err := decodeElement(decoder)
			if err != nil {
				return nil, err
			}
			if children.Has(token.Name.Local) {
				child = append(children.items(token.Name.Local), child)
			}
			children[token.Name.Local] = child
		case xml.EndElement, nil:
			if len(children) == 0 {
				return text, nil
			}
			return map[string]any(children), nil
		}
	}
}
