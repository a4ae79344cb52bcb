package agent

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

const celString = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var (
	expression = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// A string is matched too, so that the words inside it are passed over.
	reference = regexp.MustCompile(celString + `|[A-Za-z_]\w*(?:\.\w+|\[(?:\d+|` + celString + `)\])*\(?`)
	quotedKey = regexp.MustCompile(`\[(` + celString + `)\]`)
	method    = regexp.MustCompile(`\.?\w*\($`)
)

// references returns the paths that templates read, spelt as the paths of fields are.
func references(templates ...string) []string {
	var paths []string
	for _, template := range templates {
		for _, source := range expression.FindAllString(template, -1) {
			for _, path := range reference.FindAllString(source, -1) {
				path = quotedKey.ReplaceAllStringFunc(path, func(key string) string { return member("", key[2:len(key)-2]) })
				paths = append(paths, method.ReplaceAllString(path, ""))
			}
		}
	}
	return paths
}

// among reports whether the field is one of the paths, or lies inside one.
func (f field) among(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		rest, ok := strings.CutPrefix(f.path, path)
		return ok && path != "" && (rest == "" || rest[0] == '.' || rest[0] == '[')
	})
}

// among returns the single values of the inputs that are, or lie inside, the paths.
func (in *inputs) among(paths []string) (found []string) {
	for _, f := range in.fields {
		if f.guarded() == f.path && f.among(paths) {
			found = append(found, f.path)
		}
	}
	return found
}

// guarded is what a guard compares: a single value, or the size of a list or an object, to which a later input may add.
func (f field) guarded() string {
	switch f.value.(type) {
	case []any, map[string]any:
		return "size(" + f.path + ")"
	}
	return f.path
}

// unread returns what to guard: the fields that the prompt mentions and no step reads. The model may have acted on
// such a value by eye, and a replay with another would then do the old thing.
func (in *inputs) unread(steps []*v1alpha1.Step, irrelevant []string) (paths []string) {
	var read, guards []string
	for _, step := range steps {
		if step.Guard != "" {
			guards = append(guards, step.Guard)
			continue
		}
		acting := *step
		acting.Intent, acting.Message = "", ""
		read = append(read, references(append(textsIn(acting), "{{"+step.When+" "+step.Over+"}}")...)...)
	}
	mentioned := references(in.prompt)
	// The model may call a field of a larger input irrelevant, but not what the prompt names outright.
	for _, path := range references("{{" + strings.Join(irrelevant, " ") + "}}") {
		if !slices.ContainsFunc(mentioned, func(named string) bool { return field{path: named}.among([]string{path}) }) {
			read = append(read, path)
		}
	}
	for _, f := range in.fields {
		if f.among(mentioned) && !f.among(read) && !slices.Contains(guards, f.guarded()) {
			paths = append(paths, f.guarded())
		}
	}
	return paths
}

// mapped matches an expression that turns one value into another by a table or a condition.
var mapped = regexp.MustCompile(`\{\{.*(\}\s*\[|\?)`)

// choices returns the inputs that pick an option, and so may decide which pages follow.
func (in *inputs) choices(steps []*v1alpha1.Step) []string {
	var read []string
	for _, step := range steps {
		texts := textsIn([]any{step.Target, step.Value})
		picks := step.Action == v1alpha1.ActionSelect || step.Action == v1alpha1.ActionCheck && len(step.Target.Within) == 0 ||
			step.Target != nil && slices.Contains([]string{"radio", "option", "tab", "menuitem", "button"}, step.Target.Role) && strings.Contains(step.Target.Name, "{{")
		if picks || slices.ContainsFunc(texts, mapped.MatchString) {
			read = append(read, references(texts...)...)
		}
	}
	return in.among(read)
}

// textsIn returns every text in a value.
func textsIn(value any) []string {
	encoded, _ := json.Marshal(value) // It is a part of a step.
	var texts []string
	for decoder := json.NewDecoder(strings.NewReader(string(encoded))); ; {
		token, err := decoder.Token()
		if err != nil {
			return texts
		}
		if text, ok := token.(string); ok {
			texts = append(texts, text)
		}
	}
}
