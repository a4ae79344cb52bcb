package script

import (
	"encoding/json"
	"slices"
	"strings"
)

// bareFields hold an expression with no braces around it.
var bareFields = []string{"when", "that", "over", "until", "output"}

// Reads reports whether an expression anywhere in the parts, which are templates or types of the API, reads the name.
// It goes through their JSON, so that a new field with a template is never missed.
func Reads(name string, parts ...any) bool {
	encoded, _ := json.Marshal(parts) // These all encode.
	var tree any
	return strings.Contains(string(encoded), name) && json.Unmarshal(encoded, &tree) == nil && reads(name, "", tree)
}

func reads(name, field string, node any) bool {
	switch node := node.(type) {
	case []any:
		return slices.ContainsFunc(node, func(item any) bool { return reads(name, field, item) })
	case map[string]any:
		for field, value := range node {
			if reads(name, field, value) {
				return true
			}
		}
	case string:
		pieces, _ := parseTemplate(node) // What is no template reads nothing.
		if slices.Contains(bareFields, field) {
			pieces = append(pieces, piece{text: node, expression: true})
		}
		return slices.ContainsFunc(pieces, func(p piece) bool {
			if !p.expression || !strings.Contains(p.text, name) {
				return false
			}
			compiled, err := compile(p.text)
			return err == nil && slices.Contains(compiled.names, name)
		})
	}
	return false
}
