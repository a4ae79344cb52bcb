package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// sort is the kind of value that kubectl reads a node as, in the words of a message.
type sort string

const (
	aMap     sort = "a map"
	aList    sort = "a list"
	aText    sort = "text"
	aNumber  sort = "a number"
	aBoolean sort = "true or false"
	nothing  sort = "empty"
	aTag     sort = "a YAML tag"
)

// oldBooleans are booleans in YAML 1.1, which kubectl reads.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func sortOf(node *yaml.Node) sort {
	switch node.ShortTag() {
	case "!!map":
		if node.Kind == yaml.MappingNode {
			return aMap
		}
	case "!!seq":
		if node.Kind == yaml.SequenceNode {
			return aList
		}
	case "!!null":
		return nothing
	case "!!int", "!!float":
		return aNumber
	case "!!bool":
		return aBoolean
	case "!!str", "!!timestamp", "!!merge":
		if _, boolean := oldBooleans[node.Value]; boolean && node.Style == 0 {
			return aBoolean
		}
		if node.Kind == yaml.ScalarNode {
			return aText
		}
	}
	return aTag
}

func boolOf(node *yaml.Node) bool {
	return oldBooleans[node.Value] || strings.EqualFold(node.Value, "true")
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// member returns a map's key and value of that name, or nils.
func member(node *yaml.Node, name string) (key, value *yaml.Node) {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil, nil
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == name {
			return node.Content[i], resolve(node.Content[i+1])
		}
	}
	return nil, nil
}

// textAt returns the scalar under a path of keys, or "".
func textAt(node *yaml.Node, keys ...string) string {
	for _, key := range keys {
		if _, node = member(node, key); node == nil {
			return ""
		}
	}
	return node.Value
}
