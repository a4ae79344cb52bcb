package export

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// writer writes a Script as a Python test, and gathers what it cannot write.
type writer struct {
	spec *v1alpha1.ScriptSpec
	// names are those that expressions may read, and structured those that they use as a list or a map.
	names, structured map[string]bool
	// functions are the Python names of the blocks.
	functions map[string]string
	// at is the part of the Script that is being written.
	at       string
	refusals []string
	code     strings.Builder
	depth    int
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

func identifier(name string) string { return notInName.ReplaceAllString(name, "_") }

func newWriter(spec *v1alpha1.ScriptSpec) *writer {
	w := &writer{spec: spec, names: map[string]bool{"now": true}, structured: map[string]bool{}, functions: map[string]string{}}
	for _, input := range spec.Inputs {
		w.names[input.Name] = true
	}
	for step := range script.Steps(spec) {
		for _, name := range append(script.SavedBy(step), step.As) {
			w.names[name] = true
		}
	}
	for _, block := range spec.Blocks {
		name := "block_" + identifier(block.Name)
		for slices.Contains(slices.Collect(maps.Values(w.functions)), name) {
			name += "_"
		}
		w.functions[block.Name] = name
	}
	return w
}

func (w *writer) refuse(format string, args ...any) {
	if refusal := w.at + ": " + fmt.Sprintf(format, args...); !slices.Contains(w.refusals, refusal) {
		w.refusals = append(w.refusals, refusal)
	}
}

func (w *writer) line(format string, args ...any) {
	w.code.WriteString(strings.Repeat("    ", w.depth) + fmt.Sprintf(format, args...) + "\n")
}

// open writes a line whose body follows.
func (w *writer) open(format string, args ...any) {
	w.line(format, args...)
	w.depth++
}

// function writes the steps of a block, or the Script's own.
func (w *writer) function(name, block string, steps []v1alpha1.Step) {
	w.open("\n\ndef %s(f, v):", name)
	for _, p := range place(block, steps) {
		w.step(p)
	}
	w.depth--
}

// flow writes the steps, and returns the last arguments of run. It comes first, since it shows which inputs are JSON.
func (w *writer) flow() (arguments []string) {
	w.function("steps", "", w.spec.Steps)
	for _, block := range w.spec.Blocks {
		w.function(w.functions[block.Name], block.Name, block.Steps)
	}
	var interrupts []string
	for i, interrupt := range w.spec.Interrupts {
		w.at = fmt.Sprintf("interrupt %d", i+1)
		interrupts = append(interrupts, fmt.Sprintf("(lambda v: %s, %s)", w.target(&interrupt.Target), w.functions[interrupt.Block]))
	}
	if len(interrupts) > 0 {
		arguments = append(arguments, "interrupts=["+strings.Join(interrupts, ", ")+"]")
	}
	if w.at = "output"; w.spec.Output != "" {
		arguments = append(arguments, "output=lambda v: "+w.expression(w.spec.Output))
	}
	return arguments
}

// outermost returns the steps that save into the output, which those in a loop with a saveAs do not.
func outermost(spec *v1alpha1.ScriptSpec) []*v1alpha1.Step {
	var steps []*v1alpha1.Step
	through := func(step *v1alpha1.Step) bool { return step.SaveAs == "" }
	for i := range spec.Steps {
		step := &spec.Steps[i]
		if steps = append(steps, step); step.Block != "" && through(step) {
			steps = append(steps, script.Reach(spec, step.Block, through)...)
		}
	}
	return steps
}

// emptyValues writes what each name that the steps save holds until they do.
func emptyValues(steps []*v1alpha1.Step) string {
	var entries []string
	for _, step := range steps {
		empty := "None"
		if step.All || step.Block != "" {
			empty = "[]"
		}
		for _, name := range script.SavedBy(step) {
			if entry := quote(name) + ": " + empty; !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}
