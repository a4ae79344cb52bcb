package browser

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// emptyPatience is how long a settled page must show no rows before that is believed.
const emptyPatience = 2 * time.Second

// Pin is one element of a loop. The in-page script knows it again after the page has changed.
type Pin struct {
	// Text is the element's own text, and Mark what tells it from the others. Neither is redacted.
	Text, Mark string

	path []level
}

// Bind makes a ref of this name mean the element.
func (b *Browser) Bind(name string, pin *Pin) { b.pins[name] = pin }

// pathOf gives a target as the in-page script takes it, with a ref replaced by the path to its element.
func (b *Browser) pathOf(target *v1alpha1.Target) []level {
	path := pathOf(target)
	if len(path) > 0 && b.pins[path[0].Ref] != nil {
		return slices.Concat(b.pins[path[0].Ref].path, path[1:])
	}
	return path
}

// Pins returns every element that a query matches on the settled page, once there are at least so many.
func (t *Tab) Pins(ctx context.Context, q Query, least int, stuck Stuck) ([]*Pin, error) {
	path, began := t.browser.pathOf(q.Target), time.Now()
	e, err := t.wait(ctx, q, true, stuck, func() (*Element, error) {
		e, err := t.look(ctx, path, func(w *world, path []level, out *sighting) error { return w.call(ctx, out, "pinAll", path) })
		if err != nil || e.seen.State != stateFound {
			return e, err
		}
		doubtful := time.Since(began) < emptyPatience && limitOf(ctx).spare() > 0 || read(t.browser, t.errorPage) != nil
		if count := len(e.seen.Pins); count < least || count == 0 && doubtful {
			e.seen = sighting{State: stateMissing, Level: len(path) - 1}
		}
		return e, nil
	})
	if failure, ok := err.(*protocol.Failure); ok && failure.Reason == v1alpha1.ReasonTargetNotFound && least > 1 { //nolint:errorlint // wait returns it bare.
		return nil, protocol.Fail(failure.Reason, "fewer than %d matches: %s", least, failure.Message)
	} else if err != nil {
		return nil, err
	}
	pins := make([]*Pin, len(e.seen.Pins))
	for i, raw := range e.seen.Pins {
		pins[i] = &Pin{path: slices.Clone(path)}
		pins[i].path[len(path)-1].Pin = raw
		if err := json.Unmarshal(raw, pins[i]); err != nil {
			return nil, err
		}
	}
	return pins, nil
}
