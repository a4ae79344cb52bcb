package act

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
)

// data matches the parts of a name that differ from Run to Run, and what a fingerprint has in their place.
var data = regexp.MustCompile(`\S*[\d@…]\S*|[$€£¥\s.,]`)

// recognise checks a step's element against its fingerprint, and notes if it has another name than before.
func (a *action) recognise(ctx context.Context) error {
	r, facts := &a.recovery, a.element.Facts
	if r.target == nil || !r.allowed {
		return nil
	}
	// A selector can pass to a twin, which has the same role and name.
	wordless := r.target.CSS != "" || r.target.XPath != ""
	if known := r.target.Fingerprint; known != nil && (wordless || known.Role != facts.Role || a.expanded(known.Name) != facts.Name) {
		if err := a.climb(ctx, v1alpha1.RecoverySelector, a.config.Selector, a.element); err != nil {
			return err
		}
	}
	before := r.revised.Target
	if a.done.Alternative > 0 {
		before = r.target
	}
	var name string
	if before.Fingerprint != nil {
		name = before.Fingerprint.Name
	}
	if r.repair != nil {
		name = cmp.Or(name, before.Name, before.Text, before.Label, browser.Describe(before))
	}
	// The amount in "Pay $41.50" is no part of the name.
	if was := a.expanded(name); was != "" && !strings.EqualFold(data.ReplaceAllString(was, ""), data.ReplaceAllString(facts.Name, "")) {
		r.renamed = was
	}
	return nil
}

// recogniseRead checks the one element that an extract step has read by a selector, which may have passed to another value.
func (a *action) recogniseRead(ctx context.Context) error {
	r := &a.recovery
	if a.step.Action != v1alpha1.ActionExtract || a.step.All || !r.allowed || r.target == nil || r.target.Fingerprint == nil || r.target.CSS+r.target.XPath == "" {
		return nil
	}
	if e, err := a.tab.Find(ctx, browser.Query{Target: a.query.Target, Need: browser.NeedLook}); err == nil {
		return a.climb(ctx, v1alpha1.RecoverySelector, a.config.Selector, e)
	}
	return nil
}

func (a *action) expanded(template string) string {
	text, _ := a.config.Scope.Expand(template) // One that cannot be filled in names nothing.
	return text.Value
}

// fingerprint begins to take the fingerprint of a target that has none. It is kept only if the Run passes.
func (a *action) fingerprint(ctx context.Context) (finish func()) {
	target := a.recovery.target
	if a.config.Printer == nil || !Repairable(a.recovery.revised) || target.Fingerprint != nil || a.tab == nil {
		return func() {}
	}
	printed := a.config.Printer.Print(ctx, a.lost(a.element))
	consequential := a.element != nil && a.assess().Risk == v1alpha1.RiskApproval
	return func() {
		if target.Fingerprint = <-printed; target.Fingerprint != nil && consequential {
			target.Fingerprint.Risk = string(v1alpha1.RiskApproval)
		}
	}
}

// riskBefore keeps a repair from lowering a risk.
func (a *action) riskBefore(now script.Assessment) script.Assessment {
	r := &a.recovery
	if r.repair == nil && r.renamed == "" || now.Risk == v1alpha1.RiskApproval {
		return now
	}
	if a.step.Risk != "" {
		// A low risk was stated for the element as it was.
		own := script.Assess(&v1alpha1.Step{Action: a.step.Action}, &a.element.Facts, valuesOf(a.values)...)
		if r.raised = r.renamed != "" && own.Risk == v1alpha1.RiskApproval; r.raised {
			return own
		}
		return now
	}
	before := r.revised.Target
	if before.Fingerprint != nil && before.Fingerprint.Risk == string(v1alpha1.RiskApproval) ||
		script.Assess(a.step, &script.Element{Role: "button", Name: r.renamed}, valuesOf(a.values)...).Risk == v1alpha1.RiskApproval {
		r.raised = true
		return script.Assessment{Risk: v1alpha1.RiskApproval, Why: "the element that it replaces did"}
	}
	return now
}

// learn puts a repair that has worked into the step. The old target stays as an alternative, so that two layouts which take turns need no more repairs.
func (a *action) learn() {
	r := &a.recovery
	if r.repair == nil {
		return
	}
	if a.done.Rung == v1alpha1.RecoveryModel {
		a.recoveries.Model++
	} else {
		a.recoveries.Selector++
	}
	step := r.revised
	a.Changed("%s: %s became %s, since %s", a.position, browser.Describe(step.Target), browser.Describe(r.target), r.repair.Evidence)
	if !r.misleads {
		step.Alternatives = append([]v1alpha1.Target{*step.Target}, step.Alternatives...)
		step.Alternatives = step.Alternatives[:min(len(step.Alternatives), script.MaxAlternatives)]
	}
	if step.Target = r.target; r.raised {
		step.Risk = v1alpha1.RiskApproval
	}
}
