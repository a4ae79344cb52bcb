package agent

import (
	"context"
	"errors"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// withTab looks at the tab within a step's time limit. What it cannot find is a remark, and any other failure is final.
func withTab[T any](ctx context.Context, e *explorer, look func(context.Context, *browser.Tab) (T, error)) (result T, err error) {
	tab, err := e.Actor.Browser().Tab(e.tab)
	if err != nil {
		return result, err
	}
	ctx, cancel := browser.WithTimeout(ctx, script.DefaultStepTimeout)
	defer cancel()
	result, err = look(ctx, tab)
	if failure, ok := errors.AsType[*protocol.Failure](err); ok && failure.Reason == v1alpha1.ReasonTargetNotFound {
		return result, errors.New(failure.Message)
	}
	if errors.Is(err, browser.ErrNoPicture) {
		return result, err
	}
	return result, final(err)
}

func (e *explorer) observe(ctx context.Context) error {
	snapshot := func(ctx context.Context, tab *browser.Tab) (*browser.Snapshot, error) { return tab.Snapshot(ctx) }
	page, err := withTab(ctx, e, snapshot)
	// A pop-up may close itself at any time.
	if _, closed := e.Actor.Browser().Tab(e.tab); closed != nil {
		e.tab = browser.MainTab
		page, err = withTab(ctx, e, snapshot)
	}
	if err != nil {
		return final(err)
	}
	if e.page == nil || page.Document != e.page.Document || page.URL != e.page.URL {
		e.view = lookCall{}
	}
	e.page = page
	return nil
}

func (e *explorer) screenshot(ctx context.Context) ([]byte, error) {
	return withTab(ctx, e, func(ctx context.Context, tab *browser.Tab) ([]byte, error) { return tab.Screenshot(ctx) })
}

// suggest names an element: by the item of a loop if it is in one, and otherwise by what is most stable on the page.
func (e *explorer) suggest(ctx context.Context, ref string, bindings browser.Bindings) (*v1alpha1.Target, error) {
	return withTab(ctx, e, func(ctx context.Context, _ *browser.Tab) (*v1alpha1.Target, error) {
		for _, l := range slices.Backward(e.loops) {
			if !l.onPage(e) {
				continue
			}
			if target, err := e.page.SuggestInItem(ctx, ref, l.step.As, bindings); target != nil || err != nil {
				return target, err
			}
		}
		return e.page.Suggest(ctx, ref, bindings)
	})
}

func (e *explorer) suggestText(ctx context.Context, template, text string) (*v1alpha1.Target, error) {
	return withTab(ctx, e, func(ctx context.Context, _ *browser.Tab) (*v1alpha1.Target, error) {
		return e.page.SuggestText(ctx, template, text, e.inputs.bindings)
	})
}
