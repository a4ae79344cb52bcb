package manifest

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// source is where an object was written.
type source struct {
	file string
	node *yaml.Node
	// object is its kind and name.
	object string
	secret bool
}

func (s *source) name(kind string) {
	name := textAt(s.node, "metadata", "name")
	if name == "" {
		name = textAt(s.node, "metadata", "generateName")
	}
	s.object, s.secret = strings.TrimSpace(fmt.Sprintf("%.64s %.253s", kind, name)), kind == "Secret"
}

func (s *source) at(line int, path *field.Path) string {
	if path == nil {
		return s.describe(line, "")
	}
	return s.describe(line, path.String())
}

func (s *source) describe(line int, path string) string {
	place := fmt.Sprintf("%s:%d", s.file, line)
	for _, part := range []string{s.object, path} {
		if part != "" {
			place += fmt.Sprintf(": %.400s", part)
		}
	}
	return place
}

// locate gives the line of the field, or of the nearest one around it that was written.
func (s *source) locate(path string) string {
	node, line := s.node, s.node.Line
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		key, value := member(node, part)
		if i, err := strconv.Atoi(part); err == nil && node.Kind == yaml.SequenceNode && 0 <= i && i < len(node.Content) {
			key, value = node.Content[i], resolve(node.Content[i])
		}
		if key == nil {
			break
		}
		node, line = value, key.Line
	}
	return s.describe(line, path)
}

// Dir returns the folder of the file that an object was read from. For any other object it is the working folder.
func (s *Set) Dir(object Object) string { return filepath.Dir(s.sources[object].file) }

// Locate says where a field of an object is, as "file:line: Kind name: path". The path is written as
// spec.steps[2].value, or is "" for the whole object.
func (s *Set) Locate(object Object, path string) string {
	source, read := s.sources[object]
	if !read {
		return strings.TrimSuffix(object.GetObjectKind().GroupVersionKind().Kind+" "+object.GetName()+": "+path, ": ")
	}
	return source.locate(path)
}
