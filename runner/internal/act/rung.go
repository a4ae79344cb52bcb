package act

import (
	"context"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/trace"
)

// Lost is a step whose target the settled page does not bear out.
type Lost struct {
	Step *v1alpha1.Step
	// Intent has its templates filled in.
	Intent string
	Tab    *browser.Tab
	// Target is the one that is lost, with its templates and its fingerprint, if it has one.
	Target *v1alpha1.Target
	// Need is what the step needs of the element.
	Need browser.Need
	// Many says that the target means every item of a list.
	Many bool
	// Found is what the target matches now, if that may not be the fingerprint's element. Otherwise it matches nothing.
	Found *browser.Element
	Scope *script.Scope
	// Bindings pair the texts of the inputs with their templates.
	Bindings browser.Bindings
	// Scored is set by a rung that has scored candidates. It describes the best of them, the best first.
	Scored func(context.Context) []trace.Element
}

// Repair is another target for a Lost step.
type Repair struct {
	// Target has inputs as their templates, and no fingerprint. It is nil if Found is plainly another element and the
	// right one is not there, when the step must stop.
	Target *v1alpha1.Target
	// Candidates counts the elements that were considered, Confidence is from 0 to 1, and Evidence says what it rests on.
	Candidates int
	Confidence float64
	Evidence   string
}

// Rung is one way to find a step's element again.
type Rung interface {
	// Find acts on nothing. It returns nil if it is not sure, or if Found will do.
	Find(ctx context.Context, lost *Lost) (*Repair, error)
}

// Printer takes fingerprints.
type Printer interface {
	// Print describes what a Lost's Target matches now, though it is not lost: Found, or with Many or no Found the first match.
	// The page may be acted on once Print has returned. The channel gives nil if there is nothing to describe.
	Print(ctx context.Context, at *Lost) <-chan *v1alpha1.Fingerprint
}
