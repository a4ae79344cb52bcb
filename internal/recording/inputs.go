package recording

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rote.dev/rote/api/v1alpha1"
)

// input is a value of the recording that the Script must not hold.
type input struct {
	name, value string
	// labels are the words to name it by, best first, and fallback is its name if none will do.
	labels   []string
	fallback string
	secret   bool
	file     bool
	// step is the index of the first step that has the value.
	step int
	// asserted says that the value was only expected, and local that it is not looked for in later steps.
	asserted, local bool
	// field is where it was first typed.
	field *v1alpha1.Target
	forms []form
}

// shown is the text that a page can echo: for a file, its name.
func (in *input) shown() string {
	if in.file {
		return in.value[strings.LastIndexAny(in.value, `/\`)+1:]
	}
	return strings.TrimSpace(in.value)
}

// findInputs finds the values that are entered, and the credentials in addresses. It names them once all are known, so that no name holds one.
func (c *compiler) findInputs() {
	for c.at = range c.steps {
		step := &c.steps[c.at]
		labels := labelsOf(&step.Step)
		like := input{labels: labels, field: step.Target}
		switch step.Action {
		case v1alpha1.ActionFill:
			like.fallback, like.secret = "text", step.Password || looksSecret(labels...)
		case v1alpha1.ActionSelect:
			like.fallback = "choice"
		case v1alpha1.ActionUpload:
			like.fallback, like.file = "file", true
		}
		for _, value := range valuesOf(&step.Step) {
			if like.value = *value; like.fallback != "" {
				c.entered[c.at] = append(c.entered[c.at], c.add(like))
			} else if hasAddress(&step.Step) {
				c.findCredentials(*value)
			}
		}
		if step.Dialog != nil {
			c.add(input{value: step.Dialog.Text, fallback: "answer"})
		}
		if step.Expect != nil && step.Expect.URL != nil {
			c.findCredentials(*step.Expect.URL)
		}
	}
	for _, in := range c.inputs {
		c.giveName(in)
	}
}

func valuesOf(step *v1alpha1.Step) []*string {
	var values []*string
	if step.Value != nil {
		values = append(values, step.Value)
	}
	for i := range step.Values {
		values = append(values, &step.Values[i])
	}
	return values
}

// add returns the input for a value, or nil for a blank one, which only clears a field.
func (c *compiler) add(like input) *input {
	if strings.TrimSpace(like.value) == "" {
		return nil
	}
	// Two adults and two children are a coincidence. An address that is typed twice is not.
	distinctive := utf8.RuneCountInString(like.value) >= 4 && strings.ContainsFunc(like.value, func(r rune) bool { return !unicode.IsDigit(r) })
	for _, in := range c.inputs {
		if in.value != like.value || in.file != like.file || in.local && in.step != c.at {
			continue
		}
		if distinctive || in.secret && like.secret || len(like.labels) > 0 && slices.Equal(in.labels, like.labels) || in.field == nil && like.field == nil {
			// A user name that happens to equal the password is still another thing.
			if in.secret == like.secret || in.field == nil || like.field == nil {
				in.secret = in.secret || like.secret
				return in
			}
		}
	}
	like.step, like.forms = c.at, formsOf(like.shown())
	c.inputs = append(c.inputs, &like)
	return &like
}

// use declares an input, and returns the template for it with an expression's tail, such as ".lowerAscii()".
func (c *compiler) use(in *input, tail string) string {
	if in.name == "" {
		c.giveName(in)
	}
	if !slices.Contains(c.used, in) {
		c.used = append(c.used, in)
	}
	return "{{ " + in.name + tail + " }}"
}

// variant returns the input for a form of a value that no expression can give.
func (c *compiler) variant(of *input, text, how string) *input {
	name := cmp.Or(of.name, of.fallback) + "_" + how
	for _, in := range c.used {
		if in.fallback == name && in.value == text {
			return in
		}
	}
	return &input{value: text, fallback: name, secret: of.secret}
}
