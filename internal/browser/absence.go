package browser

import (
	"context"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// errorPage returns the failure to give if the tab shows an error, on which nothing's absence means anything.
func (t *Tab) errorPage() *protocol.Failure {
	if outage := t.outage(); outage != nil || t.main.status < 400 {
		return outage
	}
	return protocol.Fail(v1alpha1.ReasonTargetNotFound, "%s answered with HTTP status %d", t.shownURL(), t.main.status)
}

// lookSettled takes one look at the settled page. Before it reports that something is missing, stuck has its say.
func (t *Tab) lookSettled(ctx context.Context, stuck Stuck, try func() (*Element, error)) (*Element, error) {
	var e *Element
	_, err := t.wait(ctx, Query{}, true, nil, func() (_ *Element, err error) {
		if e, err = try(); err != nil || e.seen.About == aboutLoading {
			return e, err
		}
		return &Element{seen: sighting{State: stateFound}}, nil
	})
	if err == nil && e.seen.State == stateMissing && stuck != nil {
		err = stuck(ctx, true)
	}
	return e, err
}

// Present reports whether the settled page has a match for a query, ready or not.
func (t *Tab) Present(ctx context.Context, q Query, stuck Stuck) (bool, error) {
	e, err := t.lookSettled(ctx, stuck, func() (*Element, error) { return t.try(ctx, q) })
	if err != nil {
		return false, err
	}
	if outage := read(t.browser, t.outage); outage != nil && e.seen.State == stateMissing {
		return false, outage
	}
	return e.seen.State != stateMissing, nil
}

// Pager reports whether the settled page has a control that leads on, and gives a digest of what the page shows.
func (t *Tab) Pager(ctx context.Context, q Query, stuck Stuck) (more bool, digest string, err error) {
	e, err := t.lookSettled(ctx, stuck, func() (*Element, error) { return t.tryPager(ctx, q) })
	if err != nil {
		return false, "", err
	}
	if failure := read(t.browser, t.errorPage); failure != nil {
		return false, "", failure
	}
	return e.seen.State == stateFound, e.seen.Actual, nil
}

func (t *Tab) tryPager(ctx context.Context, q Query) (*Element, error) {
	return t.look(ctx, t.browser.pathOf(q.Target), func(w *world, path []level, out *sighting) error {
		return w.call(ctx, out, "pagerState", path)
	})
}

// Turned waits until the settled page differs from the one that Pager gave a digest of, and reports whether it came to.
func (t *Tab) Turned(ctx context.Context, q Query, digest string) (bool, error) {
	for {
		e, err := t.lookSettled(ctx, nil, func() (*Element, error) { return t.tryPager(ctx, q) })
		if err != nil {
			return false, err
		}
		if e.seen.Actual != digest || limitOf(ctx).left() <= 0 {
			t.Unsettle()
			return e.seen.Actual != digest, nil
		}
		if err := e.pause(ctx, 0); err != nil {
			return false, t.diagnose(ctx, err)
		}
	}
}
