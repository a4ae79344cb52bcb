package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// YAML writes an object as a manifest, with its fields in the order of its type, so that a step starts with its action.
func YAML(object Object) ([]byte, error) {
	encoded, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	nodes, ok := parseJSON(encoded)
	if !ok {
		return nil, errors.New("the object is nested too deeply for YAML; use JSON")
	}
	unquote(nodes[0])
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := errors.Join(encoder.Encode(nodes[0]), encoder.Close()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// unquote drops the quotes around each text that is still text without them.
func unquote(node *yaml.Node) {
	for _, child := range node.Content {
		unquote(child)
	}
	bare := yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
	oneLine := !strings.ContainsFunc(node.Value, func(r rune) bool { return !unicode.IsPrint(r) })
	if node.Style == yaml.DoubleQuotedStyle && oneLine && bare.ShortTag() == "!!str" && sortOf(&bare) == aText {
		node.Style = 0
	}
}
