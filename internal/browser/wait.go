package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const (
	// pollInterval bounds a wait for a mutation: styles, focus and values change without one.
	pollInterval = 50 * time.Millisecond
	// Two pages share the document during a transition, so two matches get a moment to become one.
	ambiguityPatience = 1500 * time.Millisecond
	// An error page may be a check that reloads by itself.
	outagePatience = 2 * time.Second
)

// Stuck is called each time that a step's element is found not to be ready. absent says that
// nothing matches. An error ends the wait, and is returned as it is.
type Stuck func(ctx context.Context, absent bool) error

// Wait returns a query's element once it is the only match and is ready for the query's need.
func (t *Tab) Wait(ctx context.Context, q Query, stuck Stuck) (*Element, error) {
	return t.wait(ctx, q, byPosition(q.Target), stuck, func() (*Element, error) { return t.try(ctx, q) })
}

// byPosition reports a target such as "the first result", which matches whatever list is showing.
func byPosition(target *v1alpha1.Target) bool {
	return slices.ContainsFunc(pathOf(target), func(l level) bool { return l.Nth != nil })
}

// wait tries until it finds. With careful set, only what a settled page shows counts.
func (t *Tab) wait(ctx context.Context, q Query, careful bool, stuck Stuck, try func() (*Element, error)) (_ *Element, err error) {
	defer func() { err = t.diagnose(ctx, err) }()
	l, began := limitOf(ctx), time.Now()
	var state string
	var since time.Time
	for drained := false; ; {
		if careful {
			if err := t.settle(ctx); err != nil {
				return nil, err
			}
		}
		triedAt := time.Now()
		e, err := try()
		if err != nil {
			return nil, err
		}
		if e.seen.State == stateFound {
			busy := read(t.browser, t.busy) > 0
			switch {
			case e.seen.Again && !careful:
				// The button that was just clicked may be the old page's, about to be replaced.
				careful = true
			case e.seen.Again && busy && l.left() <= 0:
				return nil, protocol.Fail(v1alpha1.ReasonSiteUnavailable, "the site has not answered the last click on %s after %s, so it is not clicked again", q, l.timeout)
			case e.seen.Again && busy:
				err = t.browser.await(ctx, func() time.Duration { return min(t.busy(), l.left()) })
				t.Unsettle()
			case busy && !e.seen.Fresh && !drained:
				drained, err = true, t.drain(ctx, forever)
			default:
				return e, nil
			}
			if err != nil {
				return nil, err
			}
			continue
		}
		if e.seen.State != state {
			state, since = e.seen.State, time.Now()
		}
		if stuck != nil && e.seen.About != aboutLoading {
			if err := stuck(ctx, state == stateMissing); err != nil {
				return nil, err
			}
		}
		if l.left() <= 0 || t.hopeless(state, time.Since(since)) {
			return nil, t.explain(ctx, q, e, min(time.Since(began), l.timeout))
		}
		if err := e.pause(ctx, time.Since(triedAt)); err != nil {
			return nil, err
		}
	}
}

// hopeless reports a wait that more time will not end.
func (t *Tab) hopeless(state string, lasted time.Duration) bool {
	return read(t.browser, func() bool {
		if t.main.arriving() > 0 || t.busy() > 0 {
			return false
		}
		return t.main.failure != "" || t.outage() != nil && lasted > outagePatience || state == stateAmbiguous && lasted > ambiguityPatience
	})
}

// pause waits for the page to change. After a costly try it also leaves the page time of its own.
func (e *Element) pause(ctx context.Context, cost time.Duration) error {
	b := e.tab.browser
	rest := time.Now().Add(min(cost/2, limitOf(ctx).left()))
	if e.world == nil {
		rest = rest.Add(time.Millisecond)
	} else if err := e.world.call(ctx, nil, "nextChange", pollInterval.Milliseconds()); err != nil && !errors.Is(err, errGone) {
		return err
	}
	return b.await(ctx, func() time.Duration { return time.Until(rest) })
}

// retry calls try until it is done or the step's time is up, and reports which.
func (e *Element) retry(ctx context.Context, try func() (done bool, err error)) (bool, error) {
	for {
		triedAt := time.Now()
		if done, err := try(); done || err != nil || limitOf(ctx).left() <= 0 {
			return done, err
		}
		if err := e.pause(ctx, time.Since(triedAt)); err != nil {
			return false, err
		}
	}
}
