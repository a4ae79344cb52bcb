package agent

import (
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
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/runner/internal/act"
)

const (
	// maxFields is the most values that the inputs of an exploration may hold in all.
	maxFields = 2000
	// maxShownInput is how much of an input the model reads. It needs no more, since it writes templates.
	maxShownInput = 4000
)

// inputs is what an exploration knows of its inputs, and of the values that it has saved.
type inputs struct {
	work   *protocol.Work
	scope  *script.Scope
	prompt string
	// listed is the inputs for the model: values, but of a secret only its name.
	listed string
	fields []field
	// bindings pair each text that an input holds with its template.
	bindings browser.Bindings
}

// field is one value inside an input, such as company.name.
type field struct {
	path  string
	value any
}

func newInputs(work *protocol.Work, actor *act.Actor, prompt string) (*inputs, error) {
	in := &inputs{work: work, scope: actor.Scope(), prompt: prompt}
	names := slices.Sorted(maps.Keys(work.Inputs))
	for _, task := range work.Tasks {
		if output, _ := actor.Saved()[task.Name].(map[string]any); len(output) > 0 && task.Prompt != prompt {
			names = append(names, script.TaskVariable(task.Name))
		}
	}
	for _, name := range names {
		value, _ := in.scope.Eval(name) // Each is in the scope.
		in.listed += fmt.Sprintf("Input %s = %s\n", name, clip(actor.Redactor().String(in.scope.Literal(name)), maxShownInput))
		if in.add(name, value); len(in.fields) > maxFields {
			return nil, protocol.Fail(v1alpha1.ReasonLimitExceeded, "with %s, the inputs hold more than %d values; explore with smaller ones", name, maxFields)
		}
	}
	for _, file := range work.Files {
		in.listed += fmt.Sprintf("Input %s = (a file to upload)\n", file.Input)
	}
	for _, value := range work.Secrets {
		in.listed += fmt.Sprintf("Input %s = (secret)\n", value.Name)
		in.bindings = append(in.bindings, browser.Binding{Template: "{{ " + value.Name + " }}", Text: value.Text, Secret: true})
	}
	return in, nil
}

func (in *inputs) has(name string) bool {
	_, plain := in.work.Inputs[name]
	return plain || slices.ContainsFunc(in.work.Secrets, func(s secret.Value) bool { return s.Name == name })
}

// learn binds the single values that a step has saved, so that later steps follow them as they do inputs.
func (in *inputs) learn(names []string) {
	for _, name := range names {
		value, _ := in.scope.Eval(name) // A person's answer has no value here.
		if _, list := value.([]any); !list {
			fields := in.fields
			in.add(name, value)
			in.fields = fields
		}
	}
}

// enter binds the item of a loop over a list, ahead of that list's own first item, until forget is called.
func (in *inputs) enter(loop *v1alpha1.Step) (forget func()) {
	outer := in.bindings
	if loop.Over != "" {
		in.bindings = slices.DeleteFunc(slices.Clone(outer), func(b browser.Binding) bool { return strings.HasPrefix(b.Template, "{{ "+loop.Over+"[") })
		in.learn([]string{loop.As})
	}
	return func() { in.bindings = outer }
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
	case []any:
		for i, item := range value {
			in.add(fmt.Sprintf("%s[%d]", path, i), item)
		}
	case string, int64, float64:
		template := "{{ " + path + " }}"
		if text, err := in.scope.Expand(template); err == nil {
			in.bindings = append(in.bindings, browser.Binding{Template: template, Text: text.Value})
			in.bindDate(path, text.Value)
		}
	}
	in.fields = append(in.fields, field{path, value})
}

var (
	isoDate = regexp.MustCompile(`^\d{4}-\d\d(-\d\d)?$`)
	// The patterns in which pages most often write a month and a day.
	monthPatterns = []string{"MMMM YYYY", "MMM YYYY", "MM/YYYY"}
	dayPatterns   = []string{"MM/DD/YYYY", "DD/MM/YYYY", "DD.MM.YYYY", "MMMM D, YYYY", "MMM D, YYYY", "D MMMM YYYY", "D MMM YYYY"}
)

// bindDate binds the usual other ways to write a date.
func (in *inputs) bindDate(path, text string) {
	patterns := dayPatterns
	if found := isoDate.FindStringSubmatch(text); found == nil {
		return
	} else if found[1] == "" {
		patterns = monthPatterns
	}
	for _, pattern := range patterns {
		template := fmt.Sprintf("{{ formatDate(parseDate(%s), '%s') }}", path, pattern)
		if written, err := in.scope.Expand(template); err == nil {
			in.bindings = append(in.bindings, browser.Binding{Template: template, Text: written.Value})
		}
	}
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
