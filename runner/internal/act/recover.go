package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/trace"
)

const (
	// lostAfter is how long a target is missing before the page is settled to look for it otherwise.
	lostAfter = 300 * time.Millisecond
	// searchInterval leaves the page time of its own between two searches.
	searchInterval = 500 * time.Millisecond
)

// errRetargeted says that the step goes on with another target.
var errRetargeted = errors.New("the step has another target")

// Recovering lets a step of a Script use its alternatives and the first rung. key names the step in every revision.
func Recovering(key string) Option {
	return func(a *action) { a.recovery.allowed, a.identity = true, key }
}

// recovery is how far one action has come with a target that the page does not bear out.
type recovery struct {
	allowed bool
	// model is the second rung, if this is the try that uses it.
	model Rung
	// revised is the step that learns of it, and target the one in use, with its templates.
	revised              *v1alpha1.Step
	target               *v1alpha1.Target
	next                 time.Time
	repair               *Repair
	searched, retargeted bool
	// raised says that the step keeps a risk which its new element does not show.
	raised bool
	// misleads says that the step's own target still matches, but another element or several.
	misleads bool
	// renamed is what the element was called, if it is called something else now.
	renamed string
	// scored describes the candidates of the last search, and rivals are those of the repair.
	scored func(context.Context) []trace.Element
	rivals []trace.Element
}

// RetryWith has the next step that is stuck go straight to a rung.
func (a *Actor) RetryWith(rung Rung) { a.nextRung = rung }

// Changes are the reasons for what the steps have learned.
func (a *Actor) Changes() []string { return a.changes }

// Changed notes the reason for a change of the Script.
func (a *Actor) Changed(format string, args ...any) {
	a.changes = append(a.changes, a.config.Redactor.String(fmt.Sprintf(format, args...)))
}

// Repairable reports whether a step's target says only where to act or read. That of an assertion that
// something shows is its very expectation, and an optional one is expected to be missing.
func Repairable(step *v1alpha1.Step) bool {
	if e := step.Expect; e != nil && (e.Count != nil || e.Text == nil && e.ContainsText == nil && e.Value == nil && e.Checked == nil) {
		return false
	}
	return step.Target != nil && step.Target.Ref == "" && !step.Optional
}

func (a *action) lost(found *browser.Element) *Lost {
	step := a.recovery.revised
	return &Lost{
		Step: step, Intent: a.intent, Tab: a.tab, Target: a.recovery.target, Need: cmp.Or(a.verb.need, browser.NeedLook),
		Many: step.All || step.Action == v1alpha1.ActionForEach, Found: found, Scope: a.config.Scope, Bindings: a.bindings(),
	}
}

// bindings pair texts with their templates: those that the step's target uses, and then the inputs'.
func (a *action) bindings() (all browser.Bindings) {
	var sources []string
	for _, l := range append(slices.Clone(a.recovery.target.Within), a.recovery.target.Locator) {
		sources = append(sources, script.Placeholder.FindAllString(strings.Join([]string{l.Name, l.Label, l.Text, l.HasText, l.Title, l.AltText, l.Placeholder, l.TestID, l.CSS, l.XPath}, " "), -1)...)
	}
	for _, name := range slices.Sorted(maps.Keys(a.config.Work.Inputs)) {
		sources = append(sources, "{{ "+name+" }}")
	}
	for _, value := range a.config.Work.Secrets {
		sources = append(sources, "{{ "+value.Name+" }}")
	}
	for _, source := range sources {
		text, err := a.config.Scope.Expand(source)
		if binding := (browser.Binding{Template: source, Text: text.Value, Secret: len(text.Secrets) > 0}); err == nil && !slices.Contains(all, binding) {
			all = append(all, binding)
		}
	}
	return all
}

// watch puts the search for a lost target behind the interrupts, from the time that the step's own target is sought.
func (a *action) watch() {
	r, interrupts := &a.recovery, a.stuck
	if !r.allowed || !Repairable(r.revised) {
		return
	}
	r.next = time.Now().Add(lostAfter)
	a.stuck = func(ctx context.Context, absent bool) error {
		if interrupts != nil {
			if err := interrupts(ctx, absent); err != nil {
				return err
			}
		}
		first := a.tab.Settled() && !r.searched
		if !absent && r.model == nil || r.retargeted || !first && r.model == nil && (time.Now().Before(r.next) || a.tab.Busy()) {
			return nil
		}
		defer func() { r.next, r.searched = time.Now().Add(searchInterval), true }()
		if err := a.tab.Settle(ctx); err != nil {
			return err
		}
		if shows, err := a.tab.Shows(ctx, a.query.Target); err != nil || shows && r.model == nil {
			return err
		}
		return a.search(ctx)
	}
}

// search tries the step's alternatives, and then a rung.
func (a *action) search(ctx context.Context) error {
	r := &a.recovery
	if r.model != nil {
		// A model takes longer than a page, and has limits of its own.
		if err := a.climb(a.outer, v1alpha1.RecoveryModel, r.model, nil); err != nil {
			return err
		}
		return protocol.Fail(v1alpha1.ReasonTargetNotFound, "no %s, and the model sees nothing in its place", a.query)
	}
	for i := range r.revised.Alternatives {
		alternative := &r.revised.Alternatives[i]
		if target, _, _, err := a.config.Scope.ExpandTarget(alternative); err != nil {
			continue
		} else if shows, err := a.tab.Shows(ctx, target); err != nil {
			return err
		} else if shows {
			a.done.Alternative = i + 1
			return a.retarget(alternative)
		}
	}
	return a.climb(ctx, v1alpha1.RecoverySelector, a.config.Selector, nil)
}

// climb asks a rung. It returns errRetargeted if that has a repair, and nil if it has nothing to say.
func (a *action) climb(ctx context.Context, name v1alpha1.Recovery, rung Rung, found *browser.Element) error {
	r, mayRepair := &a.recovery, a.config.Work.Recovery != v1alpha1.RecoveryNone
	if rung == nil || !mayRepair && found == nil {
		return nil
	}
	lost := a.lost(found)
	repair, err := rung.Find(ctx, lost)
	if !r.retargeted && (found == nil || repair != nil) {
		r.scored = lost.Scored
	}
	if repair == nil || err != nil {
		return err
	}
	if repair.Target == nil || !mayRepair || r.retargeted {
		if found == nil {
			return nil
		}
		return protocol.Fail(v1alpha1.ReasonTargetNotFound, "%s is now %s %q, which is not the element that this step used before", a.query, found.Facts.Role, found.Facts.Name)
	}
	r.repair, a.done.Rung = repair, name
	a.recordRepair(ctx)
	if r.misleads, err = a.tab.Shows(ctx, a.query.Target); err != nil {
		return err
	}
	return a.retarget(repair.Target)
}

func (a *action) retarget(target *v1alpha1.Target) error {
	q, err := a.queryFor("target", target)
	if err != nil {
		return err
	}
	a.query.Target, a.query.Shown = q.Target, q.Shown
	a.recovery.target, a.recovery.retargeted = target, true
	return errRetargeted
}

// untangle gives a step whose target has several matches to the first rung.
func (a *action) untangle(ctx context.Context, cause error) error {
	failure, failed := errors.AsType[*protocol.Failure](cause)
	r := &a.recovery
	if !failed || failure.Reason != v1alpha1.ReasonTargetAmbiguous || a.dispatched || !r.allowed || r.retargeted || !Repairable(r.revised) || r.target.Fingerprint == nil {
		return cause
	}
	return cmp.Or(a.climb(ctx, v1alpha1.RecoverySelector, a.config.Selector, nil), cause)
}

// Recoveries counts the steps that the first two rungs have repaired.
func (a *Actor) Recoveries() v1alpha1.Recoveries { return a.recoveries }
