package act

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

func (a *action) assert(ctx context.Context) error {
	if a.step.That != "" {
		holds, err := a.config.Scope.Holds(a.step.That)
		switch {
		case a.step.Guard != "" && !holds:
			return a.uncovered()
		case err != nil:
			return BadExpression("that", err)
		case !holds:
			return a.untrue(strings.TrimSuffix(a.step.That+" is false: "+a.config.Scope.Explain(a.step.That), ": "))
		}
		return nil
	}
	expect, shown, err := ExpandExpect(a.config.Scope, a.step.Expect)
	if err != nil {
		return err
	}
	for _, template := range []*string{a.step.Expect.Text, a.step.Expect.ContainsText, a.step.Expect.Value, a.step.Expect.Title, a.step.Expect.URL, a.step.Expect.Aria} {
		if template != nil {
			text, _ := a.config.Scope.Expand(*template) // It has just been expanded.
			a.seek(text.Secrets)
		}
	}
	_, err = a.tab.Expect(ctx, a.query, expect, a.stuck)
	if mismatch, ok := errors.AsType[*browser.Mismatch](err); ok {
		subject := "the page"
		if a.query.Target != nil && mismatch.About != "url" && mismatch.About != "title" {
			subject = a.query.String()
		}
		wanted, _ := json.Marshal(shown)
		return a.untrue(fmt.Sprintf("expected %s of %s, and its %s", wanted, subject, mismatch))
	}
	if failure, ok := errors.AsType[*protocol.Failure](err); ok && failure.Reason == v1alpha1.ReasonTargetNotFound {
		// An element that is not there shows no other price or text, so it leads to no outcome.
		if *a.step.Expect != (v1alpha1.Expect{Visible: a.step.Expect.Visible}) {
			return protocol.Fail(v1alpha1.ReasonAssertionFailed, "%s", failure.Message)
		}
		return a.untrue(failure.Message)
	}
	return err
}

func (a *action) uncovered() error {
	const cure = "A Run with a model, and policy.recovery: Agent, takes over here and adds it to the Script"
	if a.step.Guard == script.Unexplored {
		return protocol.Fail(v1alpha1.ReasonNotCovered, "the Script knows the flow only up to here. %s", cure)
	}
	return protocol.Fail(v1alpha1.ReasonNotCovered, "the Script was learned for another %s, and has no branch for %s. %s",
		a.step.Guard, cmp.Or(a.config.Scope.Literal(a.step.Guard), "its absence"), cure)
}

// untrue is the failure of an assertion: the step's own message, and then what was seen.
func (a *action) untrue(seen string) error {
	if message, err := a.config.Scope.Expand(a.step.Message); err == nil && message.Shown != "" {
		seen = message.Shown + " (" + seen + ")"
	}
	if a.step.Outcome != "" {
		return &End{Outcome: a.step.Outcome, Message: seen}
	}
	return protocol.Fail(v1alpha1.ReasonAssertionFailed, "%s", seen)
}

// ExpandExpect fills in an expectation, and turns its aria outline into a tree. shown keeps its secrets as templates.
func ExpandExpect(scope *script.Scope, expect *v1alpha1.Expect) (expanded, shown *v1alpha1.Expect, err error) {
	expanded, shown = expect.DeepCopy(), expect.DeepCopy()
	texts := func(e *v1alpha1.Expect) []*string { return []*string{e.Text, e.ContainsText, e.Value, e.Title, e.URL} }
	for i, template := range texts(expanded) {
		if template == nil {
			continue
		}
		expand := scope.Expand
		if template == expanded.URL {
			expand = scope.ExpandURL
		}
		text, err := expand(*template)
		if err == nil && text.Value == "" && template == expanded.ContainsText {
			err = errors.New("containsText is empty, and every text contains an empty one")
		}
		if err != nil {
			return nil, nil, BadExpression("expect", err)
		}
		*template, *texts(shown)[i] = text.Value, text.Shown
	}
	if expect.Aria != nil {
		text, err := scope.Expand(*expect.Aria)
		if err == nil {
			*shown.Aria = text.Shown
			*expanded.Aria, err = scope.ExpandAria(*expect.Aria)
		}
		if err != nil {
			return nil, nil, BadExpression("expect.aria", err)
		}
	}
	return expanded, shown, nil
}
