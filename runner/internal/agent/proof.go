package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// expectation is the kind of evidence that an assert gives.
type expectation string

const (
	expectText      expectation = "text"
	expectGone      expectation = "gone"
	expectURL       expectation = "url"
	expectChecked   expectation = "checked"
	expectUnchecked expectation = "unchecked"
)

var errTrueBefore = errors.New("that was so before the last action too, so it proves nothing; assert something that the action changed")

// prepareProof fills in an assert, if it was false before the last action. Whether it holds now is for the actor to say.
func (e *explorer) prepareProof(ctx context.Context, p *proposal, step *v1alpha1.Step) error {
	expect := cmp.Or(p.Expect, expectText)
	if expect == expectChecked || expect == expectUnchecked {
		return e.proveState(ctx, p, step, expect == expectChecked)
	}
	if p.Value == nil || strings.TrimSpace(*p.Value) == "" {
		return errors.New("give the text or URL to expect as the value")
	}
	switch expect {
	case expectText, expectGone:
		return e.proveText(ctx, step, e.inputs.generalise(*p.Value), expect == expectText)
	case expectURL:
		return e.proveURL(step, e.inputs.generaliseURL(*p.Value))
	default:
		return fmt.Errorf("there is no expect %q", clip(string(expect), 40))
	}
}

func (e *explorer) proveText(ctx context.Context, step *v1alpha1.Step, template string, visible bool) error {
	text, err := e.inputs.scope.Expand(template)
	if err != nil {
		return err
	}
	step.Expect = &v1alpha1.Expect{Visible: &visible}
	before := e.path.before
	switch {
	case before.Shows(text.Value) == visible:
		return errTrueBefore
	case visible:
		step.Target, err = e.suggestText(ctx, template, text.Value)
		return err
	case !before.ShowsPlainly(text.Value):
		// A target that never matched would be gone on every replay.
		return errors.New("give words from one line of the page as it was, outside any frame")
	case e.page.Shows(text.Value):
		return errors.New("the page still shows that text")
	}
	step.Target = &v1alpha1.Target{Locator: v1alpha1.Locator{Text: template, Match: v1alpha1.MatchContains}}
	return nil
}

// proveURL keeps only the path: a query tends to hold what differs on each Run.
func (e *explorer) proveURL(step *v1alpha1.Step, template string) error {
	template, _, _ = strings.Cut(strings.TrimPrefix(template, schemeAndHost.FindString(template)), "?")
	if !strings.HasPrefix(template, "/") {
		return errors.New("give the URL's path, starting with /")
	}
	want, err := e.inputs.scope.ExpandURL(template)
	if err != nil {
		return err
	}
	wanted, err := url.Parse(want.Value)
	if err != nil {
		return err
	}
	// An application that routes by fragment keeps one path.
	if was, err := url.Parse(e.path.before.URL); err != nil || e.path.before.URL != "" &&
		strings.TrimRight(was.Path, "/") == strings.TrimRight(wanted.Path, "/") && (wanted.Fragment == "" || wanted.Fragment == was.Fragment) {
		return errTrueBefore
	}
	step.Expect = &v1alpha1.Expect{URL: &template}
	return nil
}

func (e *explorer) proveState(ctx context.Context, p *proposal, step *v1alpha1.Step, checked bool) (err error) {
	if step.Target, err = e.targetOf(ctx, p); err != nil {
		return err
	}
	// Refs do not outlive a page load, so the element is known by its role and name.
	now := e.page.Elements[p.Ref]
	for ref, was := range e.path.before.Elements {
		same := ref == p.Ref
		if e.path.before.Document != e.page.Document {
			same = was.Role == now.Role && was.Name == now.Name
		}
		if same && was.Checked == checked {
			return errTrueBefore
		}
	}
	step.Expect = &v1alpha1.Expect{Checked: &checked}
	return nil
}
