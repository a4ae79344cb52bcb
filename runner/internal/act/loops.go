package act

import (
	"context"
	"errors"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// Item is what one pass of a forEach is about: a value, or an element with its text as the value.
type Item struct {
	value any
	pin   *browser.Pin
}

// Bind gives the item the loop's name, in expressions and as a ref.
func (a *Actor) Bind(name string, item Item) {
	// The checks of the last pass were about another item.
	a.guards = nil
	a.config.Scope.Set(name, item.value)
	a.config.Browser.Bind(name, item.pin)
}

// gather finds the items of a forEach.
func (a *action) gather(ctx context.Context) error {
	find := a.elements
	if a.step.Over != "" {
		find = a.listed
	}
	least := 0
	if a.step.Min != nil {
		least = int(*a.step.Min)
	}
	items, err := find(ctx, least)
	if limit := a.step.Limit; limit != nil {
		items = items[:min(len(items), int(*limit))]
	}
	if len(items) > script.MaxMatches {
		return protocol.Fail(v1alpha1.ReasonLimitExceeded, "the loop has %d items, and may have %d; give it a limit", len(items), script.MaxMatches)
	}
	a.done.Items = items
	return err
}

func (a *action) listed(_ context.Context, least int) ([]Item, error) {
	value, err := a.config.Scope.Eval(a.step.Over)
	list, ok := value.([]any)
	if err == nil && !ok {
		err = errors.New("it is not a list; give an input as json, or split a text with split(',')")
	}
	if err != nil {
		return nil, BadExpression("over", err)
	}
	if len(list) < least {
		return nil, protocol.Fail(v1alpha1.ReasonAssertionFailed, "%s has %d items, fewer than min", a.step.Over, len(list))
	}
	items := make([]Item, len(list))
	for i := range list {
		items[i].value = list[i]
	}
	return items, nil
}

func (a *action) elements(ctx context.Context, least int) ([]Item, error) {
	pins, err := a.tab.Pins(ctx, a.query, least, a.stuck)
	items, marks := make([]Item, len(pins)), make([]any, len(pins))
	for i, pin := range pins {
		items[i], marks[i] = Item{a.config.Redactor.String(pin.Text), pin}, pin.Mark
	}
	if err != nil {
		return nil, err
	}
	return items[a.readBefore(marks):], nil
}

// Pages is the pages that one paginate has been through, by their digests.
type Pages map[string]int

// defaultPages is the limit of a paginate that states none.
const defaultPages = 1000

// Turn clicks the target of a paginate, and waits for the next page. It is Skipped if there is none.
func (a *Actor) Turn(ctx context.Context, step *v1alpha1.Step, pages Pages, options ...Option) (Done, error) {
	click := &v1alpha1.Step{Action: v1alpha1.ActionClick, Intent: step.Intent, Target: step.Target, Tab: step.Tab, Risk: step.Risk, Timeout: step.Timeout}
	limit := defaultPages
	if step.Limit != nil {
		limit = int(*step.Limit)
	}
	var digest string
	turn := verb{browser.NeedClick, func(a *action, ctx context.Context) error {
		if err := a.click(ctx); err != nil {
			return err
		}
		pages[digest] = len(pages) + 1
		if turned, err := a.tab.Turned(ctx, a.query, digest); turned || err != nil {
			return err
		}
		return protocol.Fail(v1alpha1.ReasonTargetNotFound, "the page did not change after a click on %s. If the last page looks like this, end the loop with until", a.query)
	}}
	more := func(a *action, ctx context.Context) (more bool, err error) {
		more, digest, err = a.tab.Pager(ctx, a.query, a.stuck)
		switch {
		case !more && err == nil && len(pages) == 0:
			return false, a.doubtOnlyPage(ctx)
		case !more:
			return false, err
		case pages[digest] > 0:
			return false, protocol.Fail(v1alpha1.ReasonLimitExceeded, "%s leads back to page %d, so the loop would never end; end it with until", a.query, pages[digest])
		case len(pages)+1 >= limit:
			return false, protocol.Fail(v1alpha1.ReasonLimitExceeded, "there is still a next page after %d pages; raise limit, or end the loop with until", limit)
		}
		return true, nil
	}
	return a.Do(ctx, click, append(options, func(a *action) { a.verb, a.provided, a.recovery.revised = turn, more, step })...)
}

const onwards = `^\s*(?:(?:[Gg]o to )?[Nn]ext(?: [Pp]age| [Rr]esults|\s*\d+)?|[Oo]lder(?: \w+)?|[Ll]oad more|Weiter|Nächste(?: Seite)?|Suivante?|Siguiente|Volgende)\s*[›»>→]?\s*$`

// pagers are what sites commonly lead to a second page with.
var pagers = []v1alpha1.Locator{
	{CSS: `a[rel~=next], a[href$="page=2"], a[href*="page=2&"], a[href$="/page/2"], a[href$="/page/2/"]`},
	{Role: "link", Name: onwards, Match: v1alpha1.MatchRegex},
	{Role: "button", Name: onwards, Match: v1alpha1.MatchRegex},
}

// doubtOnlyPage fails a list that has no control of the step's but another that leads on: to end there would pass a part off as the whole.
func (a *action) doubtOnlyPage(ctx context.Context) error {
	if disabled, err := a.tab.Shows(ctx, a.query.Target); disabled || err != nil {
		return err
	}
	for _, pager := range pagers {
		q := a.query
		q.Target = &v1alpha1.Target{Locator: pager, Within: a.query.Target.Within}
		if more, _, err := a.tab.Pager(ctx, q, nil); err != nil {
			return err
		} else if more {
			return protocol.Fail(v1alpha1.ReasonTargetNotFound, "no %s, though the page has another control that seems to lead to a next page. If it does not, end the loop with until", a.query)
		}
	}
	return nil
}
