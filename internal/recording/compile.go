package recording

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/script"
)

// maxFlowSteps is as many as a Script may have.
const maxFlowSteps = 500

// Options are the choices of whoever imports a recording.
type Options struct {
	// Name is that of the Script and the Automation. The default comes from the file's name.
	Name string
	// SuccessText is a part of a text that the page shows when the flow has worked.
	SuccessText string
	// KeepAsserted leaves in the Script each asserted value that echoes no input.
	KeepAsserted bool
}

// Result is a compiled recording.
type Result struct {
	// File names the recording in messages.
	File       string
	Script     *v1alpha1.Script
	Automation *v1alpha1.Automation
	// Risks has one for each step. Where the step states none, the live element decides.
	Risks []v1alpha1.Risk
	// Dropped lists what was left out because it changes nothing.
	Dropped []Note
	// Warnings list what a person should look at before sharing the Script.
	Warnings []Note
}

// compiler holds the state of one Compile.
type compiler struct {
	options Options
	steps   []Step
	// at is the index of the step in hand.
	at int
	// inputs are in the order in which they were found, and used in the order of the Script.
	inputs, used []*input
	// entered holds the inputs that each step types, chooses or uploads.
	entered map[int][]*input
	names   map[string]bool
	origins []string

	dropped, warnings, faults []Note
}

// Compile turns a Flow into a Script and an Automation. It leaves the Flow as it is. What is wrong with the Flow is a *RefusedError.
func Compile(flow *Flow, options Options) (*Result, error) {
	c := &compiler{options: options, entered: map[int][]*input{}, names: map[string]bool{}, dropped: slices.Clone(flow.Dropped)}
	c.tidy(flow.Steps)
	switch {
	case len(c.steps) == 0:
		return nil, refusal(flow.File, 0, "the recording has no steps; record the flow again")
	case len(c.steps) > maxFlowSteps:
		return nil, refusal(flow.File, c.steps[maxFlowSteps].Line, "a Script has at most %d steps, and the recording has %d; split it", maxFlowSteps, len(c.steps))
	}
	c.findInputs()

	result := &Result{File: flow.File}
	var spec v1alpha1.ScriptSpec
	for c.at = range c.steps {
		step := c.template()
		step.Intent = cmp.Or(step.Intent, intentOf(&step))
		result.Risks = append(result.Risks, stateRisk(&step))
		spec.Steps = append(spec.Steps, step)
	}
	if proof := c.proof(); proof != nil {
		result.Risks = append(result.Risks, stateRisk(proof))
		spec.Steps = append(spec.Steps, *proof)
	}
	for _, address := range flow.Visited {
		if !origin.Forbidden(address) {
			c.allow(address)
		}
	}
	browser := c.browser(&flow.Browser)
	for _, in := range c.used {
		spec.Inputs = append(spec.Inputs, v1alpha1.ScriptInput{Name: in.name, Secret: in.secret})
	}
	c.validate(&spec)
	result.Script, result.Automation = c.objects(flow.File, spec, browser)
	if len(c.faults) > 0 {
		return nil, &RefusedError{File: flow.File, Notes: byLine(c.faults)}
	}
	result.Dropped, result.Warnings = byLine(c.dropped), byLine(c.warnings)
	return result, nil
}

func refusal(file string, line int, format string, args ...any) error {
	return &RefusedError{File: file, Notes: []Note{{line, fmt.Sprintf(format, args...)}}}
}

func byLine(notes []Note) []Note {
	slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Compare(a.Line, b.Line) })
	return slices.Compact(notes)
}

// note is a remark on the step in hand.
func (c *compiler) note(format string, args ...any) Note {
	return Note{c.steps[c.at].Line, fmt.Sprintf(format, args...)}
}

func (c *compiler) refuse(format string, args ...any) {
	c.faults = append(c.faults, c.note(format, args...))
}

// proof returns the step that SuccessText asks for, if any.
func (c *compiler) proof() *v1alpha1.Step {
	last := &c.steps[len(c.steps)-1].Step
	text := c.options.SuccessText
	if text == "" {
		if !script.Proves(&v1alpha1.ScriptSpec{}, last) {
			c.refuse("the recording does not end in an assertion or a download, so nothing shows that it worked; add an assertion, or give --success-text with words that the page then shows")
		}
		return nil
	}
	for _, e := range c.echoesIn(text, place{syntax: plainText}) {
		if e.input.secret {
			c.faults = append(c.faults, Note{Text: "--success-text is kept as given, and it holds the value of the secret " + e.input.name + "; choose other words"})
		}
	}
	step := &v1alpha1.Step{
		Action: v1alpha1.ActionAssert,
		Intent: "See that it worked",
		Target: &v1alpha1.Target{Locator: v1alpha1.Locator{CSS: "body"}},
		Expect: &v1alpha1.Expect{ContainsText: new(asTemplate(text))},
	}
	if last.Action != v1alpha1.ActionCloseTab {
		step.Tab = cmp.Or(script.OpenedBy(last), last.Tab)
	}
	return step
}

var stepOfPath = regexp.MustCompile(`^spec\.steps\[(\d+)\]\.?`)

// validate places each fault of the Script at the line that it came from.
func (c *compiler) validate(spec *v1alpha1.ScriptSpec) {
	if !script.Proves(spec, &spec.Steps[len(spec.Steps)-1]) {
		// The missing proof has been refused already, in a recording's terms.
		spec = spec.DeepCopy()
		spec.Steps = append(spec.Steps, v1alpha1.Step{Action: v1alpha1.ActionAssert, That: "true"})
	}
	for _, err := range script.Validate(spec) {
		note := Note{Text: cmp.Or(err.Detail, err.Type.String())}
		field := err.Field
		if match := stepOfPath.FindStringSubmatch(field); match != nil {
			field = field[len(match[0]):]
			if i, _ := strconv.Atoi(match[1]); i < len(c.steps) {
				note.Line = c.steps[i].Line
			}
		}
		if field != "" {
			note.Text = field + ": " + note.Text
		}
		c.faults = append(c.faults, note)
	}
}
