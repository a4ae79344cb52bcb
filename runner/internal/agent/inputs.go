package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

const (
	// maxFields is the most values that the inputs of an exploration may hold in all.
	maxFields = 2000
	// maxShownInput is how much of an input the model reads. It needs no more, since it writes templates.
	maxShownInput = 4000
)

// inputs is what an exploration knows of its inputs.
type inputs struct {
	work     *protocol.Work
	scope    *script.Scope
	declared []v1alpha1.ScriptInput
	fields   []field
	// bindings pair each text that an input holds with its template.
	bindings browser.Bindings
}

// field is one value inside an input, such as company.name.
type field struct {
	path  string
	value any
}

func newInputs(work *protocol.Work, scope *script.Scope) (*inputs, error) {
	in := &inputs{work: work, scope: scope}
	for _, name := range slices.Sorted(maps.Keys(work.Inputs)) {
		value, err := scope.Eval(name)
		if err != nil {
			return nil, protocol.Fail(v1alpha1.ReasonExpressionFailed, "input %s: %s", name, err)
		}
		in.declared = append(in.declared, v1alpha1.ScriptInput{Name: name})
		if in.add(name, value); len(in.fields) > maxFields {
			return nil, protocol.Fail(v1alpha1.ReasonLimitExceeded, "with %s, the inputs hold more than %d values; explore with smaller ones", name, maxFields)
		}
	}
	for _, value := range work.Secrets {
		in.declared = append(in.declared, v1alpha1.ScriptInput{Name: value.Name, Secret: true})
		in.bindings = append(in.bindings, browser.Binding{Template: "{{ " + value.Name + " }}", Text: value.Text, Secret: true})
	}
	return in, nil
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func member(path, key string) string {
	if identifier.MatchString(key) && !slices.Contains([]string{"in", "true", "false", "null"}, key) {
		return path + "." + key
	}
	return path + "[" + strconv.Quote(key) + "]"
}

func (in *inputs) add(path string, value any) {
	if len(in.fields) > maxFields {
		return
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			in.add(member(path, key), value[key])
		}
		return
	case []any:
		for i, item := range value {
			in.add(fmt.Sprintf("%s[%d]", path, i), item)
		}
	case string, int64, float64:
		template := "{{ " + path + " }}"
		if text, err := in.scope.Expand(template); err == nil {
			in.bindings = append(in.bindings, browser.Binding{Template: template, Text: text.Value})
		}
	}
	in.fields = append(in.fields, field{path, value})
}

// String lists the inputs for the model: values, but of a secret only its name.
func (in *inputs) String() string {
	var list strings.Builder
	for _, input := range in.declared {
		value := "(secret)"
		if !input.Secret {
			value = clip(string(in.work.Inputs[input.Name]), maxShownInput)
		}
		fmt.Fprintf(&list, "Input %s = %s\n", input.Name, value)
	}
	return list.String()
}

// generalise puts templates in the place of the inputs' values in a text that the model wrote.
// What the model has templated itself stays as it is.
func (in *inputs) generalise(text string) string {
	for _, value := range in.work.Secrets {
		text = strings.ReplaceAll(text, value.String(), "{{ "+value.Name+" }}")
	}
	if strings.Contains(text, "{{") {
		return text
	}
	return in.bindings.Template(text)
}

// generaliseValue is generalise for what a step types or chooses, where a guess would make the Script wrong.
func (in *inputs) generaliseValue(text string) (string, error) {
	var equal []string
	for _, b := range in.bindings {
		if b.Text == text && text != "" {
			equal = append(equal, b.Template)
		}
	}
	if len(equal) > 1 {
		return "", fmt.Errorf("the value could be %s; write the template that you mean", strings.Join(equal, " or "))
	}
	return in.generalise(text), nil
}

var schemeAndHost = regexp.MustCompile(`^\w+://[^/?#]*`)

// generaliseURL leaves the host alone, where an input's value is more likely a coincidence than a cause.
func (in *inputs) generaliseURL(address string) string {
	if whole := in.generalise(address); strings.HasPrefix(whole, "{{") && strings.HasSuffix(whole, "}}") {
		return whole
	}
	host := schemeAndHost.FindString(address)
	return host + in.generalise(address[len(host):])
}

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

// unread returns the fields that the prompt mentions and no step reads. The model may have acted on such
// a value by eye, and a replay with another would then do the old thing. A list counts for its length.
func (in *inputs) unread(steps []v1alpha1.Step, irrelevant []string) []field {
	var read []string
	for i := range steps {
		read = append(read, references(templatesOf(&steps[i])...)...)
	}
	mentioned := references(in.work.Prompt)
	// The model may call a field of a larger input irrelevant, but not what the prompt names outright.
	for _, path := range references("{{" + strings.Join(irrelevant, " ") + "}}") {
		if !slices.ContainsFunc(mentioned, func(named string) bool { return field{path: named}.among([]string{path}) }) {
			read = append(read, path)
		}
	}
	return slices.DeleteFunc(slices.Clone(in.fields), func(f field) bool { return !f.among(mentioned) || f.among(read) })
}

// templatesOf returns every text of a step that affects what it does.
func templatesOf(step *v1alpha1.Step) []string {
	acting := *step
	acting.Intent, acting.Message = "", ""
	encoded, _ := json.Marshal(acting)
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

// guard returns a step that stops a replay whose field differs from the one that was explored.
func (f field) guard() v1alpha1.Step {
	var that string
	switch value := f.value.(type) {
	case []any:
		that = fmt.Sprintf("size(%s) == %d", f.path, len(value))
	case string:
		that = f.path + " == " + strconv.Quote(value)
	case nil:
		that = f.path + " == null"
	default:
		that = fmt.Sprintf("%s == %v", f.path, value)
	}
	name := browser.Bindings(nil).Template(clip(f.path, 200))
	return v1alpha1.Step{
		Action: v1alpha1.ActionAssert, Intent: "Check that " + name + " is as it was explored", That: that,
		Message: "this Script was learned for another " + name + ", and no step of it follows that input; explore again with this one",
	}
}
