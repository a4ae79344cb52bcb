package act

import (
	"cmp"
	"context"
	"errors"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/trace"
)

// scoredTimeout bounds the look at a repair's candidates.
const scoredTimeout = time.Second

func (a *action) recordStep() {
	// An intent only describes, so one that cannot be filled in is shown as it is written.
	a.intent = a.step.Intent
	if intent, err := a.config.Scope.Expand(a.intent); err == nil {
		a.intent = intent.Shown
	}
	key, ok := a.identity.(string)
	if !ok {
		// This is the key that the step would have as the first of its kind in a Script.
		key = script.StepKeys("", []v1alpha1.Step{*a.step})[0]
	}
	a.config.Browser.TakeMiss()
	a.resume = a.config.Trace.BeginStep(a.step.Task, a.tabName, trace.Step{Position: a.position, Key: key, Action: a.step.Action, Intent: a.intent})
}

func (a *action) report() {
	message := a.intent
	if message == "" {
		message = string(a.step.Action)
		if a.query.Target != nil {
			message += " " + a.query.String()
		} else if len(a.values) > 0 {
			message += " " + a.values[0].Shown
		}
	}
	a.config.Host.Report(protocol.Progress{Step: a.number, Of: a.of, Message: a.config.Redactor.String(message), Usage: a.config.Usage()})
}

func (a *action) recordProposal() {
	a.filesBefore = len(a.files)
	if a.tab != nil {
		a.urlBefore = a.tab.URL()
	}
	p, frame := a.proposal(), ""
	if e := a.element; e != nil {
		p.Element, frame = &trace.Element{Role: e.Facts.Role, Tag: e.Facts.Tag, Name: e.Facts.Name, Origin: e.Origin, Box: e.Box.Traced()}, e.Frame()
		p.Candidates, p.Confidence, p.Evidence = 1, 1, "it is the only visible match of the target"
	}
	if r := a.recovery.repair; r != nil {
		p.Candidates, p.Confidence, p.Evidence, p.Rung, p.Rivals = r.Candidates, r.Confidence, r.Evidence, a.done.Rung, a.recovery.rivals
		if p.Element != nil && len(p.Rivals) > 0 {
			p.Element.Score, p.Rivals = p.Rivals[0].Score, p.Rivals[1:]
		}
	}
	a.config.Trace.AddIn(trace.KindProposal, a.tabName, frame, p)
}

func (a *action) proposal() trace.Proposal {
	return trace.Proposal{Action: a.step.Action, Target: a.query.Shown, Values: shownOf(a.values), Viewport: a.config.Browser.Viewport()}
}

// recordRepair keeps the page as a rung has judged it.
func (a *action) recordRepair(ctx context.Context) {
	a.recovery.rivals = a.scored(ctx)
	a.tab.Outline(ctx, trace.WhyRepair)
}

// scored returns the candidates of the last search, the best first.
func (a *action) scored(ctx context.Context) []trace.Element {
	if a.recovery.scored == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, scoredTimeout)
	defer cancel()
	return a.recovery.scored(ctx)
}

// recordMiss gives a step that failed at its target a proposal with what the page had instead.
func (a *action) recordMiss() {
	miss := a.config.Browser.TakeMiss()
	if a.dispatched || miss == nil && (a.recovery.scored == nil || a.recovery.repair != nil) {
		return
	}
	miss = cmp.Or(miss, &browser.Miss{})
	p := a.proposal()
	p.Element, p.Rivals, p.Candidates = miss.Element, miss.Rivals, miss.Count
	if scored := a.scored(a.outer); len(scored) > 0 && a.recovery.repair == nil {
		p.Rivals, p.Candidates, p.Evidence = scored, max(len(scored), miss.Count), "a repair was sure of none of the candidates"
	}
	a.config.Trace.AddIn(trace.KindProposal, a.tabName, miss.Frame, p)
}

// frame is that of the step's element.
func (a *action) frame() string {
	if a.element == nil {
		return trace.MainFrame
	}
	return a.element.Frame()
}

func (a *action) recordDecision(d trace.Decision) {
	a.config.Trace.AddIn(trace.KindDecision, a.tabName, a.frame(), d)
}

func (a *action) recordResult(err error, took time.Duration) {
	r := trace.Result{MS: trace.Milliseconds(took), Skipped: a.done.Skipped, Dispatched: a.dispatched}
	if a.tab != nil {
		r.URL, r.Changed = a.tab.URL(), a.changes()
	}
	r.Repeatable = !a.dispatched && !a.committed || a.done.Risk == v1alpha1.RiskSafe
	if err != nil {
		r.Error = err.Error()
	}
	if failure, ok := errors.AsType[*protocol.Failure](err); ok {
		r.Reason = failure.Reason
		a.recordMiss()
	} else if end, ok := errors.AsType[*End](err); ok {
		r.Outcome = end.Outcome
	}
	a.config.Trace.AddIn(trace.KindResult, a.tabName, a.frame(), r)
}

func (a *action) changes() (changed []string) {
	if a.urlBefore == "" {
		return nil
	}
	if a.dispatched && a.verb.need != browser.NeedClick && a.done.Risk == v1alpha1.RiskReview {
		changed = append(changed, "field")
	}
	if a.tab.URL() != a.urlBefore {
		changed = append(changed, "address")
	}
	if len(a.files) > a.filesBefore {
		changed = append(changed, "files")
	}
	if a.step.OpensTab != "" {
		changed = append(changed, "tabs")
	}
	return changed
}
