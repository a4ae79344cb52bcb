package act

import (
	"context"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
)

// verb is how one action is carried out. With a need, its element is found first.
type verb struct {
	need    browser.Need
	execute func(*action, context.Context) error
}

var verbs = map[v1alpha1.Action]verb{
	v1alpha1.ActionGoto:     {"", (*action).goTo},
	v1alpha1.ActionClick:    {browser.NeedClick, (*action).click},
	v1alpha1.ActionFill:     {browser.NeedFill, (*action).fill},
	v1alpha1.ActionPress:    {browser.NeedKeys, (*action).press},
	v1alpha1.ActionSelect:   {browser.NeedSelect, (*action).choose},
	v1alpha1.ActionCheck:    {browser.NeedCheck, (*action).check},
	v1alpha1.ActionUncheck:  {browser.NeedCheck, (*action).check},
	v1alpha1.ActionDownload: {browser.NeedClick, (*action).download},
	v1alpha1.ActionAssert:   {"", (*action).assert},
}

func (a *action) goTo(ctx context.Context) error {
	return a.tab.Goto(ctx, a.address())
}

func (a *action) click(ctx context.Context) error {
	return a.element.Click(ctx, browser.Click{})
}

func (a *action) fill(ctx context.Context) error {
	return a.element.Fill(ctx, a.values[0].Value)
}

func (a *action) press(ctx context.Context) error {
	chord, err := browser.ParseChord(a.values[0].Value)
	if err != nil {
		a.dispatched = false
		return err
	}
	return a.element.Press(ctx, chord)
}

func (a *action) choose(ctx context.Context) error {
	return a.element.Select(ctx, valuesOf(a.values))
}

func (a *action) check(ctx context.Context) error {
	return a.element.SetChecked(ctx, a.step.Action == v1alpha1.ActionCheck)
}
