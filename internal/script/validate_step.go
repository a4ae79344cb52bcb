package script

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
)

// stepChecker collects the faults of one step.
type stepChecker struct {
	step   *v1alpha1.Step
	path   *field.Path
	inputs []v1alpha1.ScriptInput
	names  names
	// refs are the names of the element loops that the step is in.
	refs []string
	errs field.ErrorList
}

// invalid leaves the value out of the error, since a user may have typed a password there.
func (c *stepChecker) invalid(path *field.Path, format string, args ...any) {
	c.errs = append(c.errs, field.Invalid(path, field.OmitValueType{}, fmt.Sprintf(format, args...)))
}

func (c *stepChecker) required(path *field.Path, format string, args ...any) {
	c.errs = append(c.errs, field.Required(path, fmt.Sprintf(format, args...)))
}

func (c *stepChecker) forbidden(path *field.Path, format string, args ...any) {
	c.errs = append(c.errs, field.Forbidden(path, fmt.Sprintf(format, args...)))
}

// oneOf checks an enum.
func oneOf[T ~string](c *stepChecker, path *field.Path, value T, allowed ...T) bool {
	if slices.Contains(allowed, value) {
		return true
	}
	words := make([]string, len(allowed))
	for i, word := range allowed {
		words[i] = string(word)
	}
	c.invalid(path, "%q is not known; use one of: %s", clip(string(value)), strings.Join(words, ", "))
	return false
}

func (c *stepChecker) run() {
	step := c.step
	c.template(c.path.Child("intent"), step.Intent, maxIntentLength)
	if step.Risk != "" {
		oneOf(c, c.path.Child("risk"), step.Risk, v1alpha1.RiskSafe, v1alpha1.RiskReview, v1alpha1.RiskApproval)
	}
	if step.Timeout != nil && step.Timeout.Duration <= 0 {
		c.invalid(c.path.Child("timeout"), "the timeout is not above zero; give one such as 10s, or leave it out for %s", DefaultStepTimeout)
	}
	shape, known := shapes[step.Action]
	if !known {
		oneOf(c, c.path.Child("action"), step.Action, slices.Sorted(maps.Keys(shapes))...)
		return
	}
	c.fields(shape)
	if shape.check != nil {
		shape.check(c)
	}
}

func (c *stepChecker) fields(shape shape) {
	action := c.step.Action
	allowed := append(slices.Concat(shape.needs...), shape.takes...)
	given, examples := map[string]bool{}, map[string]string{}
	for _, f := range stepFields {
		given[f.name], examples[f.name] = f.given(c.step), f.example
		switch {
		case !given[f.name]:
		case slices.Contains(allowed, f.name) || slices.Contains(everyStep, f.name):
			if f.check != nil {
				f.check(c)
			}
		default:
			c.forbidden(c.path.Child(f.name), "%s takes no %s; remove it. It takes: %s", action, f.name, strings.Join(slices.Concat(allowed, everyStep), ", "))
		}
	}
	for _, group := range shape.needs {
		present := slices.DeleteFunc(slices.Clone(group), func(name string) bool { return !given[name] })
		switch first := group[0]; {
		case len(present) == 0:
			c.required(c.path.Child(first), "%s needs %s; add one such as %s: %s", action, strings.Join(group, " or "), first, examples[first])
		case len(present) > 1:
			c.forbidden(c.path.Child(present[1]), "%s takes only one of %s; remove the other", action, strings.Join(present, " and "))
		}
	}
}

// template checks a template, and returns the secrets that it uses.
func (c *stepChecker) template(path *field.Path, template string, limit int) []string {
	if length := utf8.RuneCountInString(template); length > limit {
		c.invalid(path, "it has %d characters; shorten it to %d", length, limit)
		return nil
	}
	secrets, err := c.names.checkTemplate(template)
	if err != nil {
		c.invalid(path, "%s", err)
	}
	return secrets
}

func (c *stepChecker) value() {
	c.template(c.path.Child("value"), *c.step.Value, maxValueLength)
}

func (c *stepChecker) values() {
	path := c.path.Child("values")
	if count := len(c.step.Values); count > maxValuesOfStep {
		c.invalid(path, "it has %d values; give at most %d", count, maxValuesOfStep)
		return
	}
	for i, value := range c.step.Values {
		c.template(path.Index(i), value, maxValueLength)
	}
}

func (c *stepChecker) message() {
	c.template(c.path.Child("message"), c.step.Message, maxValueLength)
}

func (c *stepChecker) fileName() {
	path := c.path.Child("fileName")
	if secrets := c.template(path, c.step.FileName, maxValueLength); len(secrets) > 0 {
		c.forbidden(path, "%s is a secret, and a file's name is shown in the Run; name the file after another input", secrets[0])
	}
}

// newName checks a name that the step gives to a value.
func (c *stepChecker) newName(path *field.Path, name string) {
	if err := CheckName(name); err != nil {
		c.invalid(path, "%s", err)
	} else if slices.ContainsFunc(c.inputs, func(input v1alpha1.ScriptInput) bool { return input.Name == name }) {
		c.invalid(path, "%q is an input; choose another name", name)
	}
}

func (c *stepChecker) expression(path *field.Path, expression string) {
	if expression = strings.TrimSpace(expression); strings.HasPrefix(expression, "{{") {
		c.invalid(path, "this field is a bare expression; take away the {{ }}")
	} else if err := c.names.checkExpression(expression); err != nil {
		c.invalid(path, "%s", err)
	}
}

func (c *stepChecker) between(name string, value, least, most int32) {
	if value < least || value > most {
		c.invalid(c.path.Child(name), "give a number from %d to %d", least, most)
	}
}

func (c *stepChecker) modifiers() {
	for i, key := range c.step.Modifiers {
		oneOf(c, c.path.Child("modifiers").Index(i), key, "Alt", "Control", "ControlOrMeta", "Meta", "Shift")
	}
}

func (c *stepChecker) optional() {
	if c.step.Target == nil || c.step.Action == v1alpha1.ActionPaginate {
		c.forbidden(c.path.Child("optional"), "optional skips a step whose target is absent, which cannot apply here; use when or whenVisible")
	}
}

func (c *stepChecker) once() {
	path := c.path.Child("once")
	if secrets := c.template(path, c.step.Once, maxIntentLength); len(secrets) > 0 {
		c.forbidden(path, "%s is a secret, and a key is kept and shown; make the key of other inputs", secrets[0])
	}
}

func (c *stepChecker) guard() {
	if c.step.That == "" || c.step.Outcome != "" {
		c.forbidden(c.path.Child("guard"), "guard goes with that, and with no outcome")
	}
}

func (c *stepChecker) question() {
	if c.step.Value == nil {
		return
	}
	if secrets, _ := c.names.checkTemplate(*c.step.Value); len(secrets) > 0 {
		c.forbidden(c.path.Child("value"), "%s is a secret, which never goes to a model", secrets[0])
	}
}

func (c *stepChecker) dialog() {
	c.template(c.path.Child("dialog", "text"), c.step.Dialog.Text, maxValueLength)
}

func (c *stepChecker) newTab() {
	c.address()
	if OpenedBy(c.step) == "" {
		c.required(c.path.Child("opensTab"), "newTab needs a name for the tab; add one such as opensTab: second")
	}
}

func (c *stepChecker) expect() {
	path, expect := c.path.Child("expect"), c.step.Expect
	if *expect == (v1alpha1.Expect{}) {
		c.required(path, "expect is empty; give visible, text, containsText, value, checked, count, url, title or aria")
	}
	for _, text := range []struct {
		name     string
		template *string
	}{{"text", expect.Text}, {"containsText", expect.ContainsText}, {"value", expect.Value}, {"url", expect.URL}, {"title", expect.Title}, {"aria", expect.Aria}} {
		if text.template != nil {
			c.template(path.Child(text.name), *text.template, maxValueLength)
		}
	}
	c.aria()
	if expect.ContainsText != nil && strings.TrimSpace(*expect.ContainsText) == "" {
		c.invalid(path.Child("containsText"), "every text contains an empty one; give the words to look for")
	}
	if expect.Count != nil && *expect.Count < 0 {
		c.invalid(path.Child("count"), "a count cannot be negative; give 0 or more")
	}
}

func (c *stepChecker) assertion() {
	var ofElement v1alpha1.Expect
	if c.step.Expect != nil {
		ofElement = *c.step.Expect
		ofElement.URL, ofElement.Title = nil, nil
	}
	needsTarget := ofElement != (v1alpha1.Expect{})
	switch path := c.path.Child("target"); {
	case needsTarget && c.step.Target == nil:
		c.required(path, "only url and title can be expected with no target; add one such as target: {role: heading, name: Invoices}")
	case c.step.That != "" && c.step.Target != nil:
		c.forbidden(path, "that looks at no element; remove the target, or use expect")
	}
}

// startsAddress leaves other schemes to the runner, which refuses them as it does any origin that is not allowed.
var startsAddress = regexp.MustCompile(`^(\{\{|/|[A-Za-z][A-Za-z0-9+-]*:[^0-9])`)

func (c *stepChecker) address() {
	if c.step.Value != nil && !startsAddress.MatchString(strings.TrimSpace(*c.step.Value)) {
		c.invalid(c.path.Child("value"), "this is not a whole address; start it with https://")
	}
}

func (c *stepChecker) key() {
	if c.step.Value != nil && *c.step.Value == "" {
		c.required(c.path.Child("value"), "press needs a key; give one such as Enter or Control+A")
	}
}
