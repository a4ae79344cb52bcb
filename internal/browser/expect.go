package browser

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// Mismatch is an expectation that the page does not meet.
type Mismatch struct {
	// About is the field of Expect, and Actual what the page has, redacted.
	About, Actual string
}

func (m *Mismatch) Error() string { return fmt.Sprintf("%s is %q", m.About, m.Actual) }

// Expect waits until an expectation, with its templates expanded, holds. The query may have no target.
func (t *Tab) Expect(ctx context.Context, q Query, expect *v1alpha1.Expect, stuck Stuck) (*Element, error) {
	// What is absent now may only be late, and a count may still be growing.
	careful := expect.Visible != nil && !*expect.Visible || expect.Count != nil || byPosition(q.Target)
	return t.wait(ctx, q, careful, stuck, func() (*Element, error) { return t.tryExpect(ctx, q, expect) })
}

// Meets reports whether an expectation holds now.
func (t *Tab) Meets(ctx context.Context, target *v1alpha1.Target, expect *v1alpha1.Expect) (bool, error) {
	e, err := t.tryExpect(ctx, Query{Target: target}, expect)
	if err != nil {
		return false, t.diagnose(ctx, err)
	}
	return e.seen.State == stateFound, nil
}

func (t *Tab) tryExpect(ctx context.Context, q Query, expect *v1alpha1.Expect) (*Element, error) {
	e, err := t.look(ctx, t.browser.pathOf(q.Target), func(w *world, path []level, out *sighting) error {
		return w.call(ctx, out, "checkExpectation", map[string]any{"path": path, "expect": expect})
	})
	if err != nil || e.seen.State != stateFound {
		return e, err
	}
	address := t.URL()
	// An error page has its address, and lacks every element, without proving anything.
	proves := e.seen.Facts.Tag != "" || read(t.browser, t.outage) == nil
	if !proves || expect.URL != nil && !addressFits(address, *expect.URL) {
		e.seen = sighting{State: stateDiffers, About: "url", Actual: address}
	}
	return e, nil
}

// addressFits compares the parts of an address that wanted has.
func addressFits(address, wanted string) bool {
	got, err := url.Parse(address)
	if err != nil {
		return address == wanted
	}
	want, err := url.Parse(wanted)
	if err != nil {
		return false
	}
	return (want.Host == "" || want.Scheme == got.Scheme && strings.EqualFold(want.Host, got.Host)) &&
		strings.TrimSuffix(want.Path, "/") == strings.TrimSuffix(got.Path, "/") &&
		(want.RawQuery == "" || want.Query().Encode() == got.Query().Encode()) &&
		(want.Fragment == "" || want.Fragment == got.Fragment)
}
