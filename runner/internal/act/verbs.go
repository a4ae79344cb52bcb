package act

import (
	"context"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
)

// verb is how one action is carried out. With a need, its element is found first.
type verb struct {
	need    browser.Need
	execute func(*action, context.Context) error
}

var verbs = map[v1alpha1.Action]verb{
	v1alpha1.ActionGoto:     {"", (*action).goTo},
	v1alpha1.ActionBack:     {"", func(a *action, ctx context.Context) error { return a.tab.Back(ctx) }},
	v1alpha1.ActionReload:   {"", func(a *action, ctx context.Context) error { return a.tab.Reload(ctx) }},
	v1alpha1.ActionNewTab:   {"", (*action).newTab},
	v1alpha1.ActionCloseTab: {"", (*action).closeTab},
	v1alpha1.ActionClick:    {browser.NeedClick, (*action).click},
	v1alpha1.ActionHover:    {browser.NeedHover, func(a *action, ctx context.Context) error { return a.element.Hover(ctx) }},
	v1alpha1.ActionDrag:     {browser.NeedClick, func(a *action, ctx context.Context) error { return a.element.Drag(ctx, a.to) }},
	v1alpha1.ActionScroll:   {browser.NeedHover, func(a *action, ctx context.Context) error { return a.tab.Scroll(ctx, a.element, a.offset(), a.to) }},
	v1alpha1.ActionFill:     {browser.NeedFill, (*action).fill},
	v1alpha1.ActionPress:    {browser.NeedKeys, (*action).press},
	v1alpha1.ActionSelect:   {browser.NeedSelect, (*action).choose},
	v1alpha1.ActionCheck:    {browser.NeedCheck, (*action).check},
	v1alpha1.ActionUncheck:  {browser.NeedCheck, (*action).check},
	v1alpha1.ActionUpload:   {browser.NeedUpload, (*action).upload},
	v1alpha1.ActionDownload: {browser.NeedClick, (*action).download},
	v1alpha1.ActionAssert:   {"", (*action).assert},
	v1alpha1.ActionExtract:  {"", (*action).extract},
	v1alpha1.ActionCall:     {"", (*action).enter},
	v1alpha1.ActionForEach:  {"", (*action).gather},
	v1alpha1.ActionPaginate: {"", (*action).enter},
	v1alpha1.ActionAsk:      {"", (*action).consult},
	v1alpha1.ActionHuman:    {"", (*action).human},
	v1alpha1.ActionFinish:   {"", (*action).finish},
}

// enter is all that a step with a block does here, once its conditions hold. The interpreter runs the block.
func (*action) enter(context.Context) error { return nil }

func (a *action) goTo(ctx context.Context) error {
	return a.tab.Goto(ctx, a.address())
}

func (a *action) newTab(ctx context.Context) error {
	name := script.OpenedBy(a.step)
	a.config.Browser.CloseTab(name)
	tab, err := a.config.Browser.NewTab(ctx, name)
	if err != nil || a.step.Value == nil {
		return err
	}
	return tab.Goto(ctx, a.address())
}

func (a *action) closeTab(context.Context) error {
	a.config.Browser.CloseTab(a.tabName)
	return nil
}

func (a *action) click(ctx context.Context) error {
	return a.element.Click(ctx, browser.Click{Button: a.step.Button, Count: int(a.step.Count), Modifiers: a.step.Modifiers})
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
