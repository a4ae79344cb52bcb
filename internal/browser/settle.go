package browser

import (
	"context"
	"errors"
	"slices"
	"time"
)

const (
	// moment is how long a page's structure must be still for the page to be settled.
	moment = 40 * time.Millisecond
	// stillPatience bounds the wait for that, and for the timers that an action set.
	stillPatience = 1500 * time.Millisecond
)

// begin notes that an action is about to be sent. What happens from now on is put down to it.
func (t *Tab) begin(in *frame) {
	b := t.browser
	b.update(func() {
		b.strayDownload = ""
		for _, each := range b.tabs {
			each.loads, each.settled, each.traffic.repeats = 0, false, nil
		}
		for _, r := range t.requests {
			r.caused = false
		}
		t.actedAt, t.actedIn, t.traffic.answered = time.Now(), in, false
	})
}

// follow waits for the navigation that an action caused, and briefly for its requests.
// A tab that closes itself has simply finished.
func (t *Tab) follow(ctx context.Context) error {
	err := t.drain(ctx, freshPatience)
	if errors.Is(err, errClosed) {
		return nil
	}
	return err
}

// drain waits for the tab's page to arrive, and then, for at most a patience, for the caused
// requests to be answered and handled, with those that their handlers start.
func (t *Tab) drain(ctx context.Context, patience time.Duration) error {
	l := limitOf(ctx)
	var end time.Time
	for {
		var unusable error
		var answered bool
		var w *world
		err := t.browser.await(ctx, func() time.Duration {
			if unusable = t.unusable(); unusable != nil {
				return 0
			}
			if arriving := t.arriving(l); arriving > 0 {
				end = time.Time{}
				return arriving
			}
			if end.IsZero() {
				end = time.Now().Add(min(patience, l.spare()))
			}
			if left := min(t.busy(), time.Until(end)); left > 0 {
				return left
			}
			answered, t.traffic.answered = t.traffic.answered && time.Now().Before(end), false
			w = t.lastWorld()
			return 0
		})
		if err = errors.Join(err, unusable); err != nil || !answered || w == nil {
			return err
		}
		if err := w.call(ctx, nil, "nextTask"); err != nil && !errors.Is(err, errGone) {
			return err
		}
	}
}

// arriving is how much longer to wait for the tab's page, and for the frames of its own site or that were acted in.
func (t *Tab) arriving(l limit) time.Duration {
	if t.main.started {
		return forever
	}
	wait := t.main.arriving()
	if f := t.actedIn; f != nil && !f.gone {
		wait = max(wait, f.arriving())
	}
	return min(wait, l.spare())
}

// lastWorld is the document of the last action, or else the tab's.
func (t *Tab) lastWorld() *world {
	if t.actedIn != nil && t.actedIn.world != nil {
		return t.actedIn.world
	}
	return t.main.world
}

// Settle waits until the page has loaded, the requests and short timers that the last action
// caused are done, and its structure has been still for a moment. Long polls and tickers do not count.
func (t *Tab) Settle(ctx context.Context) error {
	return t.diagnose(ctx, t.settle(ctx))
}

func (t *Tab) settle(ctx context.Context) error {
	b, l := t.browser, limitOf(ctx)
	for !read(b, func() bool { return t.settled }) {
		if err := t.drain(ctx, forever); err != nil {
			return err
		}
		var worlds []*world
		b.update(func() {
			// A request or a navigation from here on takes this back.
			t.settled = true
			worlds = slices.Compact([]*world{t.main.world, t.lastWorld()})
		})
		for _, w := range slices.DeleteFunc(worlds, func(w *world) bool { return w == nil }) {
			err := w.call(ctx, nil, "stillness", moment.Milliseconds(), min(stillPatience, l.spare()).Milliseconds())
			if err != nil && !errors.Is(err, errGone) {
				return err
			}
		}
		if l.spare() <= 0 {
			break
		}
	}
	return t.drain(ctx, 0)
}

// Unsettle has the next step that reads the page wait for it to be still again, as after a long pause.
func (t *Tab) Unsettle() { t.browser.update(func() { t.settled = false }) }

// Settled reports whether the page has been seen to be settled, with nothing done since.
func (t *Tab) Settled() bool { return read(t.browser, func() bool { return t.settled }) }

// Busy reports whether the page is still loading, or waiting for what the last action caused.
func (t *Tab) Busy() bool {
	return read(t.browser, func() bool { return t.main.arriving() > 0 || t.busy() > 0 })
}
