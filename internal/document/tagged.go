package document

import "go.yaml.in/yaml/v3"

// Text returns a file's text as the readers see it: in UTF-8, without a byte order mark, and within MaxSize.
func Text(data []byte) ([]byte, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	return text, checkSize(text)
}

// ParseTagged is ParseStored for YAML that has tags of its own. expand rewrites them in the parser's tree.
func ParseTagged(text []byte, expand func(root *yaml.Node)) (*Node, error) {
	node, jsonErr := readJSON(text)
	if jsonErr == nil {
		return node, nil
	}
	root, err := parseYAML(text)
	if err == nil {
		expand(root)
		reader := yamlReader{open: map[*yaml.Node]bool{}}
		node, err = reader.value(root, 0)
	}
	if err != nil && startsLikeJSON(text) {
		return nil, jsonErr
	}
	return node, err
}
