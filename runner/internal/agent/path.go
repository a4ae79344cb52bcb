package agent

import (
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
)

// path is the steps that have worked, in order. A failed try never enters it.
type path struct {
	moves []move
	// before is the page as it was before the last step that did more than read it.
	before *browser.Snapshot
}

// move is a step with what it saw.
type move struct {
	step   v1alpha1.Step
	before *browser.Snapshot
	risk   v1alpha1.Risk
	// because are the inputs that the model says led to it.
	because []string
	// proves says that it shows success, itself or in its block.
	proves bool
}

func (p *path) add(next move) {
	if action := next.step.Action; action != v1alpha1.ActionAssert && action != v1alpha1.ActionExtract && action != v1alpha1.ActionAsk {
		p.before = next.before
	}
	// A value that is corrected at once was a failed try. After any other step the page may have used it.
	if last := len(p.moves) - 1; last >= 0 && next.corrects(&p.moves[last]) {
		p.moves = p.moves[:last]
	}
	p.moves = append(p.moves, next)
}

func (m *move) corrects(earlier *move) bool {
	sets := m.step.Action == v1alpha1.ActionFill || m.step.Action == v1alpha1.ActionSelect && earlier.before.Elements != nil && len(m.before.Elements) == len(earlier.before.Elements)
	return sets && earlier.step.Action == m.step.Action && earlier.risk != v1alpha1.RiskApproval && m.step.When == earlier.step.When &&
		m.before.Document == earlier.before.Document && subjectOf(&m.step) == subjectOf(&earlier.step)
}

// dropDetour takes out the last steps if they only followed links, and led back to the page that they left.
func (p *path) dropDetour(now *browser.Snapshot) (dropped int) {
	from := len(p.moves)
	for i, m := range slices.Backward(p.moves) {
		wanders := slices.Contains([]v1alpha1.Action{v1alpha1.ActionClick, v1alpha1.ActionGoto, v1alpha1.ActionBack, v1alpha1.ActionCloseTab}, m.step.Action)
		if !wanders || m.risk != v1alpha1.RiskSafe {
			break
		}
		// One link that leads back to its own page has done something there, such as add to a basket.
		if i < len(p.moves)-1 && m.before.URL != "" && m.before.URL != p.moves[i+1].before.URL && m.before.Reads() == now.Reads() {
			from = i
		}
	}
	dropped, p.moves = len(p.moves)-from, p.moves[:from]
	return dropped
}

func (p *path) steps() []*v1alpha1.Step {
	steps := make([]*v1alpha1.Step, len(p.moves))
	for i := range p.moves {
		steps[i] = &p.moves[i].step
	}
	return steps
}

// proved reports whether the path ends in evidence that the runner has checked.
func (p *path) proved() bool {
	for _, m := range slices.Backward(p.moves) {
		if m.step.Action != v1alpha1.ActionAsk && m.step.Action != v1alpha1.ActionCloseTab {
			return m.proves && m.step.When == ""
		}
	}
	return false
}
