package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

// ending is how the model left off.
type ending struct {
	// end is the outcome that the page showed.
	end *act.End
	// rejoin is the index of the step at which a replay goes on.
	rejoin int
	// forAll says that the site has changed for every input, and interrupt is what showed the obstacle that was cleared.
	forAll    bool
	interrupt *v1alpha1.Target
}

func (e ending) err() error {
	if e.end == nil {
		return nil
	}
	return e.end
}

// conclude deals with what a call says after its steps.
func (e *explorer) conclude(ctx context.Context, call *actCall) error {
	switch {
	case call.Outcome != "":
		return e.meet(ctx, call)
	case !call.Done && call.Rejoin == 0:
		return nil
	case len(e.loops) > 0:
		// The call's end is seen to again, once the loop has run.
		return e.endLoop(ctx)
	case call.Rejoin > 0:
		return e.rejoin(ctx, call, call.Rejoin-1)
	case !e.path.proved():
		return errors.New("nothing proves that the task is done; end with an assert, a download or an extract")
	}
	if err := e.checkOutput(); err != nil {
		return err
	}
	if e.stop != nil {
		return e.finishInstead(ctx, call)
	}
	return errOver
}

func (e *explorer) checkOutput() error {
	if e.task.OutputSchema == nil {
		return nil
	}
	var output any = e.Actor.Saved()
	if e.task.Name != "" {
		output = e.Actor.Saved()[e.task.Name]
	}
	encoded, _ := json.Marshal(output) // Saved values always encode.
	schema, err := script.CompileSchema(e.task.OutputSchema.Raw)
	if err == nil {
		err = schema.Check(e.Actor.Redactor().JSON(encoded))
	}
	if err != nil {
		return fmt.Errorf("the output does not fit its schema yet: %w", err)
	}
	return nil
}

// meet ends in a declared outcome, through the very steps that will see it next time.
func (e *explorer) meet(ctx context.Context, call *actCall) error {
	i := slices.IndexFunc(e.Work.Outcomes, func(o v1alpha1.Outcome) bool { return o.Code == call.Outcome })
	if i < 0 {
		return fmt.Errorf("there is no outcome %q", clip(call.Outcome, 63))
	}
	evidence, err := e.evidence(ctx, call.Evidence, e.page)
	if err != nil {
		return err
	}
	intent := browser.Bindings(nil).Template(clip("Stop if "+cmp.Or(e.Work.Outcomes[i].Description, call.Outcome), maxIntent))
	step := e.blank(&proposal{Action: v1alpha1.ActionFinish})
	step.Intent, step.Outcome, step.WhenVisible = intent, call.Outcome, evidence
	if missing := e.inputs.generalise(call.Missing); missing != "" {
		// The evidence says only that this is the page which would show it.
		step.Action, step.Expect, step.Timeout = v1alpha1.ActionAssert, &v1alpha1.Expect{Visible: new(true)}, &metav1.Duration{Duration: guessTimeout}
		step.Target = &v1alpha1.Target{Locator: v1alpha1.Locator{CSS: "body", HasText: missing}, Within: evidence.Within}
	} else if text, _ := e.inputs.scope.Expand(e.inputs.generalise(call.Evidence)); len(e.path.moves) > 0 && e.path.before.Shows(text.Value) {
		return errors.New("the page showed that evidence before the last action too, so it proves nothing")
	}
	if err := e.check(step); err != nil {
		return err
	}
	_, err = e.Player.Take(ctx, step, nil)
	if e.ending.end, _ = errors.AsType[*act.End](err); e.ending.end == nil {
		return cmp.Or(final(err), errors.New("the page does not bear that outcome out"))
	}
	e.note(step, move{before: e.page})
	return errOver
}

// evidence returns a target for words that a page shows.
func (e *explorer) evidence(ctx context.Context, words string, page *browser.Snapshot) (*v1alpha1.Target, error) {
	template := e.inputs.generalise(words)
	text, err := e.inputs.scope.Expand(template)
	if err != nil {
		return nil, err
	}
	if len(text.Value) < 3 || !page.Shows(text.Value) {
		return nil, errors.New("give as evidence a few words that the page shows, from one line")
	}
	if page != e.page {
		return &v1alpha1.Target{Locator: v1alpha1.Locator{Text: template, Match: v1alpha1.MatchContains}}, nil
	}
	return e.suggestText(ctx, template, text.Value)
}
