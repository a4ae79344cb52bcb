package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

const (
	maxIntent = 200
	// maxRepeats is how often one step may be taken on a page that looks the same.
	maxRepeats = 2
	// guessTimeout is how long an assert waits for something that the page does not show yet. The Script keeps the default.
	guessTimeout = 3 * time.Second
)

// mendable lists the failures that another step might avoid. Any other, such as a refused approval or origin,
// ends the exploration: the model must not get to look for a way around it.
var mendable = []v1alpha1.Reason{
	v1alpha1.ReasonTargetNotFound, v1alpha1.ReasonTargetAmbiguous, v1alpha1.ReasonValueRejected, v1alpha1.ReasonAssertionFailed,
	v1alpha1.ReasonUnexpectedDialog, v1alpha1.ReasonDownloadFailed, v1alpha1.ReasonExpressionFailed, v1alpha1.ReasonInvalidScript,
}

// prepare turns a proposal into the step that a Script would hold.
func (e *explorer) prepare(ctx context.Context, p *proposal) (*v1alpha1.Step, error) {
	step := &v1alpha1.Step{Action: p.Action, Intent: e.inputs.generalise(cmp.Or(clip(p.Intent, maxIntent), string(p.Action)))}
	// A stated risk replaces the one that the runner works out, so only the highest may be stated.
	if p.Risk == v1alpha1.RiskApproval && p.Action != v1alpha1.ActionAssert {
		step.Risk = p.Risk
	}
	var err error
	if p.Action == v1alpha1.ActionAssert {
		err = e.prepareProof(ctx, p, step)
	} else if step.Value, err = e.valueOf(p); err == nil && p.Ref != "" && p.Action != v1alpha1.ActionGoto {
		step.Target, err = e.targetOf(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	return step, script.CheckStep(step, e.inputs.declared, nil)
}

// valueOf passes over a value where the action has no use for one, since some models fill in every field.
func (e *explorer) valueOf(p *proposal) (*string, error) {
	switch {
	case p.Value == nil:
	case p.Action == v1alpha1.ActionPress:
		return p.Value, nil
	case p.Action == v1alpha1.ActionGoto, p.Action == v1alpha1.ActionDownload && p.Ref == "":
		return new(e.inputs.generaliseURL(*p.Value)), nil
	case p.Action == v1alpha1.ActionFill, p.Action == v1alpha1.ActionSelect:
		value, err := e.inputs.generaliseValue(*p.Value)
		return &value, err
	}
	return nil, nil
}

func (e *explorer) targetOf(ctx context.Context, p *proposal) (*v1alpha1.Target, error) {
	if _, ok := e.page.Elements[p.Ref]; !ok {
		return nil, fmt.Errorf("the page has no ref %q", clip(p.Ref, 40))
	}
	bindings := e.inputs.bindings
	if by := e.inputs.generalise(p.By); strings.Contains(by, "{{") {
		text, err := e.inputs.scope.Expand(by)
		if err != nil {
			return nil, fmt.Errorf(`"by": %w`, err)
		}
		bindings = slices.Concat(browser.Bindings{{Template: by, Text: text.Value, Secret: len(text.Secrets) > 0, Required: true}}, bindings)
	}
	return e.suggest(ctx, p.Ref, bindings)
}

// take runs a step, adds it to the path if it worked, and looks at the page again.
func (e *explorer) take(ctx context.Context, p *proposal, step *v1alpha1.Step) error {
	before, deed := e.page, deedOf(step)
	switch {
	case len(e.path.moves) >= maxSteps:
		return protocol.Fail(v1alpha1.ReasonLimitExceeded, "the task is not done after %d steps; split it into smaller Automations", maxSteps)
	case step.Action != v1alpha1.ActionAssert && e.memory.sent[subjectOf(step)]:
		return errors.New("this step has been taken, and must not happen twice")
	case e.memory.times(before, deed) >= maxRepeats:
		return errors.New("this step keeps leading back to this page, so it is going in circles; do something else, or give up")
	}
	e.noteSecretField(p, step)

	try := *step
	if step.Action == v1alpha1.ActionAssert {
		try.Timeout = &metav1.Duration{Duration: guessTimeout}
	}
	done, err := e.actor.Do(ctx, &try)
	consequential := done.Risk == v1alpha1.RiskApproval
	failure, _ := errors.AsType[*protocol.Failure](err)
	if err != nil && (failure == nil || consequential || !slices.Contains(mendable, failure.Reason)) {
		return final(err)
	}
	if err := e.observe(ctx); err != nil {
		return err
	}
	if failure != nil {
		return e.drop(step, before, failure)
	}
	if consequential {
		e.memory.sent[subjectOf(step)] = true
	}
	e.memory.visit(before, deed)
	e.path.add(*step, before)
	return nil
}

// drop leaves a failed try out of the path. A download that opened a page instead was a click, and later steps depend on it.
func (e *explorer) drop(step *v1alpha1.Step, before *browser.Snapshot, failure *protocol.Failure) error {
	if failure.Reason == v1alpha1.ReasonDownloadFailed && step.Target != nil && e.page.Outline() != before.Outline() {
		click := *step
		click.Action = v1alpha1.ActionClick
		e.path.add(click, before)
		return fmt.Errorf("it changed the page, and counts as a click: %s", failure.Message)
	}
	return errors.New(failure.Message)
}

func (e *explorer) noteSecretField(p *proposal, step *v1alpha1.Step) {
	if step.Action != v1alpha1.ActionFill {
		return
	}
	if text, err := e.inputs.scope.Expand(*step.Value); err == nil && len(text.Secrets) > 0 {
		e.memory.secretFields[e.page.Document] = append(e.memory.secretFields[e.page.Document], p.Ref)
	}
}
