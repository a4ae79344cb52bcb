package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// Tab is one tab or pop-up window.
type Tab struct {
	browser *Browser
	id      target.ID
	session *session
	main    *frame

	// name is empty for a tab that the site opened and no step has claimed.
	name   string
	closed bool
	crash  error
	// blocked is the navigation that an unclaimed tab was closed for.
	blocked *protocol.Failure

	// actedAt is when the last action began, and actedIn where.
	actedAt time.Time
	actedIn *frame
	// loads counts the pages shown since then.
	loads    int
	requests map[network.RequestID]*request
	traffic  traffic
	// settled says that nothing has been done since the page was seen to be settled.
	settled  bool
	pictures pictures
	outlines outlines
	dragged  *input.DragData
	chooser  *chooser
	// submission is nil until a password has been typed.
	submission *submission
	// entrusting says that the text being typed holds a secret.
	entrusting bool
}

var errClosed = errors.New("the tab is closed")

// Tab returns the open tab of a name. "" is the main tab.
func (b *Browser) Tab(name string) (*Tab, error) {
	if name == "" {
		name = MainTab
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range slices.Backward(b.openTabs()) {
		if t.name == name {
			return t, nil
		}
	}
	return nil, protocol.Fail(v1alpha1.ReasonTargetNotFound, "no tab named %q is open", name)
}

func (b *Browser) openTabs() []*Tab {
	return slices.DeleteFunc(slices.Clone(b.tabs), func(t *Tab) bool { return t.closed })
}

// NewTab opens a blank tab.
func (b *Browser) NewTab(ctx context.Context, name string) (*Tab, error) {
	created, err := call(ctx, b.chrome.root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: b.id})
	if err != nil {
		return nil, err
	}
	var tab *Tab
	err = b.await(ctx, until(func() bool {
		if i := slices.IndexFunc(b.tabs, func(t *Tab) bool { return t.id == created.TargetID }); i >= 0 {
			tab = b.tabs[i]
			tab.name = name
		}
		return tab != nil && (tab.main.world != nil || tab.unusable() != nil)
	}))
	return tab, err
}

func (t *Tab) discard() {
	t.closed = true
	send(t.browser.chrome.root, target.CloseTarget, target.CloseTargetParams{TargetID: t.id})
}

func (t *Tab) unusable() error {
	if t.closed {
		return errClosed
	}
	return t.crash
}

// URL is the address of the tab's page. It is not redacted.
func (t *Tab) URL() string {
	return read(t.browser, func() string { return t.main.url })
}

func (t *Tab) shownURL() string { return t.browser.clip(t.main.url, 200) }

// diagnose gives a reason to an error that has none.
func (t *Tab) diagnose(ctx context.Context, err error) error {
	b := t.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	timeout := limitOf(ctx).timeout
	switch {
	case errors.Is(err, errClosed):
		return protocol.Fail(v1alpha1.ReasonTargetNotFound, "the tab %q has closed", t.name)
	case errors.Is(err, errGone):
		return protocol.Fail(v1alpha1.ReasonTargetNotFound, "the page went away during the step; the tab now shows %s", t.shownURL())
	case !errors.Is(err, errTimeout):
		return err
	case t.main.arriving() > 0:
		return protocol.Fail(v1alpha1.ReasonSiteUnavailable, "%s did not load within %s", b.clip(t.main.destination, 200), timeout)
	}
	return protocol.Fail(v1alpha1.ReasonPageUnresponsive, "%s did not respond for %s; a script on it may be stuck", t.shownURL(), timeout)
}
