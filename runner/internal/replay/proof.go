package replay

import (
	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/runner/internal/act"
)

// proof follows whether the page has shown that the path taken worked. Conditions hide that from validation.
type proof struct {
	// shown says that the last thing done was an assertion, a download or an extraction, and count how many there were.
	shown bool
	count int
	// led counts the blocks under way that something on the page led to.
	led int
	// owed says that an approval step has been sent, with nothing shown since.
	owed bool
}

func (p *proof) note(step *v1alpha1.Step, done act.Done) {
	switch step.Action {
	case v1alpha1.ActionCall, v1alpha1.ActionForEach, v1alpha1.ActionPaginate, v1alpha1.ActionCloseTab, v1alpha1.ActionAsk:
	case v1alpha1.ActionAssert, v1alpha1.ActionDownload, v1alpha1.ActionExtract:
		// A condition on values looks at no page, so it cannot vouch for a purchase.
		if step.That == "" || !p.owed && step.Guard == "" {
			p.shown, p.owed = true, false
			p.count++
		}
	default:
		p.shown, p.owed = false, p.owed || done.Risk == v1alpha1.RiskApproval
	}
}

// afterLoop lets a loop of proofs count as one, though each pass ends by going back to the list.
func (p *proof) afterLoop(proves bool) { p.shown = !p.owed && (p.shown || proves) }

func (p *proof) check(what string) error {
	if p.shown {
		return nil
	}
	return protocol.Fail(v1alpha1.ReasonNotProven, "%s ended, but nothing on the page has shown that it worked: the steps that would were skipped, "+
		"or a loop found no items. End each path with an assert, a download or an extract; if no items is a success, give the loop min: 0", what)
}

func (p *proof) checkFinish(position string) error {
	if p.led > 0 {
		return nil
	}
	return p.check(position + " (finish): the Run")
}
