package browser

import (
	"context"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// Back goes to the page before this one. Chrome sends no form again for it.
func (t *Tab) Back(ctx context.Context) error {
	history, err := call(ctx, t.session, page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return t.diagnose(ctx, err)
	}
	if history.CurrentIndex == 0 || history.Entries[history.CurrentIndex-1].URL == "about:blank" {
		return protocol.Fail(v1alpha1.ReasonTargetNotFound, "the tab has no page to go back to")
	}
	entry := history.Entries[history.CurrentIndex-1]
	return t.revisit(ctx, entry.URL, func() *reply {
		return send(t.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: entry.ID})
	})
}

// Reload loads the page again.
func (t *Tab) Reload(ctx context.Context) error {
	return t.revisit(ctx, t.URL(), func() *reply { return send(t.session, page.Reload, page.ReloadParams{}) })
}

// Posted reports whether the page is the answer to a form, which a reload would send again.
func (t *Tab) Posted() bool {
	return read(t.browser, func() bool { return t.main.method == http.MethodPost })
}

// revisit runs a command that Chrome answers before the navigation has begun.
func (t *Tab) revisit(ctx context.Context, address string, start func() *reply) error {
	return t.navigate(ctx, address, func() error {
		t.browser.update(func() { t.main.requestedAt = time.Now() })
		return start().wait(ctx)
	})
}
