package act

import (
	"errors"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/trace"
)

// proposal is what an action would do, and to what.
type proposal struct {
	Action  v1alpha1.Action  `json:"action"`
	Target  *v1alpha1.Target `json:"target,omitempty"`
	Values  []string         `json:"values,omitempty"`
	Element *chosen          `json:"element,omitempty"`
	// Candidates counts the elements that were considered, Confidence is from 0 to 1, and Evidence says what it rests on.
	Candidates int               `json:"candidates,omitempty"`
	Confidence float64           `json:"confidence,omitempty"`
	Evidence   string            `json:"evidence,omitempty"`
	Rung       v1alpha1.Recovery `json:"rung,omitempty"`
}

type chosen struct {
	Role   string      `json:"role,omitempty"`
	Tag    string      `json:"tag"`
	Name   string      `json:"name,omitempty"`
	Origin string      `json:"origin"`
	Box    browser.Box `json:"box"`
}

type verdict string

const (
	allowed   verdict = "allowed"
	blocked   verdict = "blocked"
	escalated verdict = "escalated"
)

// decision is whether an action was let through, and why.
type decision struct {
	script.Assessment
	Checks  []string `json:"checks,omitempty"`
	Verdict verdict  `json:"verdict"`
	Because string   `json:"because,omitempty"`
}

// result is what came of a step.
type result struct {
	MS         float64 `json:"ms"`
	Skipped    bool    `json:"skipped,omitempty"`
	Dispatched bool    `json:"dispatched"`
	URL        string  `json:"url,omitempty"`
	// Changed says what the step changed, and Repeatable whether it could be tried again without harm.
	Changed    []string        `json:"changed,omitempty"`
	Repeatable bool            `json:"repeatable"`
	Reason     v1alpha1.Reason `json:"reason,omitempty"`
	Error      string          `json:"error,omitempty"`
}

func (a *action) recordStep() {
	// An intent only describes, so one that cannot be filled in is shown as it is written.
	a.intent = a.step.Intent
	if intent, err := a.config.Scope.Expand(a.intent); err == nil {
		a.intent = intent.Shown
	}
	a.config.Trace.BeginStep(a.step.Task, a.tabName, trace.Step{Position: a.position, Action: a.step.Action, Intent: a.intent})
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
	p := proposal{Action: a.step.Action, Target: a.query.Shown, Values: shownOf(a.values)}
	if e := a.element; e != nil {
		p.Element = &chosen{Role: e.Facts.Role, Tag: e.Facts.Tag, Name: e.Facts.Name, Origin: e.Origin, Box: e.Box}
		p.Candidates, p.Confidence, p.Evidence = 1, 1, "it is the only visible match of the target"
	}
	if r := a.recovery.repair; r != nil {
		p.Candidates, p.Confidence, p.Evidence, p.Rung = r.Candidates, r.Confidence, r.Evidence, a.done.Rung
	}
	a.config.Trace.Add(trace.KindProposal, a.tabName, p)
}

func (a *action) recordDecision(d decision) {
	a.config.Trace.Add(trace.KindDecision, a.tabName, d)
}

func (a *action) recordResult(err error, took time.Duration) {
	r := result{MS: float64(took.Microseconds()) / 1000, Skipped: a.done.Skipped, Dispatched: a.dispatched}
	if a.tab != nil {
		r.URL, r.Changed = a.tab.URL(), a.changes()
	}
	r.Repeatable = !a.dispatched && !a.committed || a.done.Risk == v1alpha1.RiskSafe
	if err != nil {
		r.Error = err.Error()
	}
	if failure, ok := errors.AsType[*protocol.Failure](err); ok {
		r.Reason = failure.Reason
	}
	a.config.Trace.Add(trace.KindResult, a.tabName, r)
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
