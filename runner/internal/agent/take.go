package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

const (
	// maxRepeats is how often one step may be taken on a page that looks the same.
	maxRepeats = 2
	// The model has seen the page, so what is not ready soon never will be. The Script keeps the default.
	guessTimeout = 3 * time.Second
	tryTimeout   = 15 * time.Second
)

// mendable lists the failures that another step might avoid. Any other, such as a refused approval or origin,
// ends the exploration: the model must not get to look for a way around it.
var mendable = []v1alpha1.Reason{
	v1alpha1.ReasonTargetNotFound, v1alpha1.ReasonTargetAmbiguous, v1alpha1.ReasonValueRejected, v1alpha1.ReasonAssertionFailed,
	v1alpha1.ReasonUnexpectedDialog, v1alpha1.ReasonDownloadFailed, v1alpha1.ReasonExpressionFailed, v1alpha1.ReasonInvalidScript,
	v1alpha1.ReasonExtractionFailed, act.ReasonBarred,
}

// take runs a step, adds it to the path if it worked, and looks at the page again.
func (e *explorer) take(ctx context.Context, p *proposal, step *v1alpha1.Step) error {
	before, deed := e.page, deedOf(step)
	switch {
	case len(e.told) >= maxSteps:
		return protocol.Fail(v1alpha1.ReasonLimitExceeded, "the task is not done after %d steps; split it into smaller Automations", maxSteps)
	case step.Action != v1alpha1.ActionAssert && e.memory.sent[subjectOf(step)]:
		return errors.New("this step has been taken, and must not happen twice")
	case e.memory.times(before, deed) >= maxRepeats:
		return errors.New("this step keeps leading back to this page, so it is going in circles; do something else, or give up")
	}
	done, err := e.Player.Take(ctx, hurried(step), p.teach, e.stop.options()...)
	consequential := done.Risk == v1alpha1.RiskApproval
	failure, _ := errors.AsType[*protocol.Failure](err)
	if err != nil && (failure == nil || consequential || step.Block != "" || !slices.Contains(mendable, failure.Reason)) {
		return final(err)
	}
	if err := e.follow(ctx, step); err != nil {
		return err
	}
	if failure != nil {
		return e.drop(step, move{before: before, risk: done.Risk}, failure)
	}
	e.memory.sent[subjectOf(step)] = consequential
	e.memory.visit(before, deed)
	because := e.inputs.among(references("{{" + unbraced(p.Because) + "}}"))
	e.causes = append(e.causes, because...)
	e.note(step, move{before: before, risk: done.Risk, because: because, proves: script.Proves(e.Script, step)})
	if dropped := e.path.dropDetour(e.page); dropped > 0 {
		e.told = append(e.told, fmt.Sprintf("(The last %d steps were a detour, and are not kept.)", dropped))
	}
	if step.Action == v1alpha1.ActionHuman && step.SaveAs != "" {
		e.answered = append(e.answered, step.SaveAs)
	}
	e.inputs.learn(script.SavedBy(step))
	return nil
}

func hurried(step *v1alpha1.Step) *v1alpha1.Step {
	try := *step
	switch step.Action {
	case v1alpha1.ActionAssert:
		try.Timeout = &metav1.Duration{Duration: guessTimeout}
	case v1alpha1.ActionFill, v1alpha1.ActionSelect, v1alpha1.ActionCheck, v1alpha1.ActionUncheck, v1alpha1.ActionHover, v1alpha1.ActionUpload:
		try.Timeout = &metav1.Duration{Duration: tryTimeout}
	default:
	}
	return &try
}

// follow looks at the page that a step has led to, which may be in a tab that it opened.
func (e *explorer) follow(ctx context.Context, step *v1alpha1.Step) error {
	if err := e.observe(ctx); err != nil || step.Action != v1alpha1.ActionClick && step.Action != v1alpha1.ActionPress {
		return err
	}
	name := "popup"
	for n := 2; e.Actor.Browser().Has(name); n++ {
		name = fmt.Sprint("popup", n)
	}
	if !e.Actor.Browser().Claim(name) {
		return nil
	}
	step.OpensTab, e.tab = name, name
	return e.observe(ctx)
}

// note adds a step to the path, and to what the model is told.
func (e *explorer) note(step *v1alpha1.Step, m move) {
	m.step = *step
	e.path.add(m)
	if step.Block == "" {
		e.told = append(e.told, describe(step))
	}
}

// drop leaves a failed try out of the path. A download that opened a page instead was a click, and later steps depend on it.
func (e *explorer) drop(step *v1alpha1.Step, m move, failure *protocol.Failure) error {
	if failure.Reason == v1alpha1.ReasonDownloadFailed && step.Target != nil && e.page.Outline() != m.before.Outline() {
		click := *step
		click.Action = v1alpha1.ActionClick
		e.note(&click, m)
		return fmt.Errorf("it changed the page, and counts as a click: %s", failure.Message)
	}
	return errors.New(failure.Message)
}

// shows reports whether the tab has a match for a target now.
func (e *explorer) shows(ctx context.Context, target *v1alpha1.Target) (bool, error) {
	expanded, _, _, err := e.inputs.scope.ExpandTarget(target)
	if err != nil {
		return false, err
	}
	return withTab(ctx, e, func(ctx context.Context, tab *browser.Tab) (bool, error) { return tab.Shows(ctx, expanded) })
}
