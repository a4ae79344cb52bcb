package agent

import (
	"reflect"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// path is the steps that have worked, in order. A failed try never enters it.
type path struct {
	moves []move
	// before is the page as it was before the last step that was not an assert.
	before *browser.Snapshot
}

// move is a step with what it saw.
type move struct {
	step v1alpha1.Step
	// document identifies the page load on which the step was taken.
	document string
}

func (p *path) add(step v1alpha1.Step, before *browser.Snapshot) {
	if step.Action != v1alpha1.ActionAssert {
		p.before = before
	}
	next := move{step, before.Document}
	// A value that is corrected at once was a failed try. After any other step the page may have used it.
	if last := len(p.moves) - 1; last >= 0 && next.corrects(&p.moves[last]) {
		p.moves = p.moves[:last]
	}
	p.moves = append(p.moves, next)
}

func (m *move) corrects(earlier *move) bool {
	return m.step.Action == v1alpha1.ActionFill && earlier.step.Action == v1alpha1.ActionFill && earlier.step.Risk == "" &&
		m.document == earlier.document && reflect.DeepEqual(m.step.Target, earlier.step.Target)
}

func (p *path) steps() []v1alpha1.Step {
	steps := make([]v1alpha1.Step, len(p.moves))
	for i := range p.moves {
		steps[i] = p.moves[i].step
	}
	return steps
}

// proved reports whether the path ends in evidence that the runner has checked.
func (p *path) proved() bool {
	return len(p.moves) > 0 && proves(p.moves[len(p.moves)-1].step.Action)
}

func proves(action v1alpha1.Action) bool {
	return action == v1alpha1.ActionAssert || action == v1alpha1.ActionDownload
}

// compile turns the path into a Script. Guards come first, so that a replay stops before it has done anything.
func (p *path) compile(in *inputs, irrelevant []string) (*v1alpha1.ScriptSpec, error) {
	steps := p.steps()
	var guards []v1alpha1.Step
	for _, unread := range in.unread(steps, irrelevant) {
		guards = append(guards, unread.guard())
	}
	spec := &v1alpha1.ScriptSpec{Inputs: in.declared, Steps: slices.Concat(guards, steps)}
	if errs := script.Validate(spec); len(errs) > 0 {
		return nil, protocol.Fail(v1alpha1.ReasonExplorationFailed, "the task was done, but its steps do not make a valid Script: %s", errs[0])
	}
	return spec, nil
}
