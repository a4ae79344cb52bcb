package browser

import (
	"context"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
)

const (
	// MaxLoads is how many pages one action may lead through.
	MaxLoads = 30
	// A page asks for a navigation before Chrome starts it, and may yet call it off without a word.
	startPatience  = 2 * time.Second
	commitPatience = 500 * time.Millisecond
	// A script of an advert can hold up the parser for good, and an image the load event.
	parsePatience = 10 * time.Second
	loadPatience  = time.Second
)

// loading is how far a frame's document has come.
type loading struct {
	destination string
	requestedAt time.Time
	started     bool
	// committedAt is zero once the document is parsed, and parsedAt once it has loaded.
	committedAt, parsedAt time.Time
	// status and failure describe the document that shows, and the next ones the one on its way.
	status, nextStatus   int64
	failure, nextFailure string
}

// arriving is how much longer the frame's document is worth waiting for.
func (l *loading) arriving() time.Duration {
	if l.started {
		return forever
	}
	return max(time.Until(l.requestedAt.Add(startPatience)), time.Until(l.committedAt.Add(parsePatience)), time.Until(l.parsedAt.Add(loadPatience)))
}

func (t *Tab) handleNavigation(e event) {
	on(e, page.FrameRequestedNavigation, func(n *page.EventFrameRequestedNavigation) {
		if f := t.frame(n.FrameID, ""); n.Disposition == page.ClientNavigationDispositionCurrentTab && origin.Of(n.URL) != "" {
			f.destination, f.requestedAt = n.URL, time.Now()
		}
	})
	on(e, page.FrameStartedNavigating, func(n *page.EventFrameStartedNavigating) {
		if f := t.frame(n.FrameID, ""); !strings.Contains(strings.ToLower(string(n.NavigationType)), "samedocument") {
			f.destination, f.requestedAt, f.started, f.nextStatus, f.nextFailure = n.URL, time.Time{}, true, 0, ""
		}
	})
	on(e, page.NavigatedWithinDocument, func(n *page.EventNavigatedWithinDocument) {
		f := t.frame(n.FrameID, "")
		if f.url = n.URL; n.URL == f.destination {
			f.requestedAt = time.Time{}
		}
	})
	on(e, page.FrameNavigated, t.committed)
	on(e, page.LifecycleEvent, func(l *page.EventLifecycleEvent) {
		switch f := t.frame(l.FrameID, ""); {
		case l.Name == "DOMContentLoaded" && !f.committedAt.IsZero():
			f.committedAt, f.parsedAt = time.Time{}, time.Now()
		case l.Name == "load":
			f.committedAt, f.parsedAt = time.Time{}, time.Time{}
		}
	})
	on(e, page.FrameStoppedLoading, func(stopped *page.EventFrameStoppedLoading) {
		if f := t.browser.frames[stopped.FrameID]; f != nil {
			// The old document may report its end just before the new one commits.
			if f.started && f.nextFailure == "" {
				f.requestedAt = time.Now().Add(commitPatience - startPatience)
			}
			f.started, f.committedAt, f.parsedAt = false, time.Time{}, time.Time{}
		}
	})
}

func (t *Tab) committed(n *page.EventFrameNavigated) {
	f := t.frame(n.Frame.ID, n.Frame.ParentID)
	f.url, f.method = n.Frame.URL+n.Frame.URLFragment, f.nextMethod
	f.loading = loading{destination: f.url, committedAt: time.Now(), status: f.nextStatus}.after(f.loading, n.Frame.UnreachableURL)
	t.forgetRequests(f)
	if f != t.main {
		return
	}
	b := t.browser
	if n.Frame.UnreachableURL != "" {
		f.url = n.Frame.UnreachableURL
	}
	t.settled = false
	b.settings.Trace.Add(trace.KindNavigation, t.name, trace.Navigation{URL: b.clip(f.url, 2000), Status: f.status})
	if t.loads++; t.loads > MaxLoads && time.Since(t.actedAt) < MaxLoads*time.Second {
		b.raise(v1alpha1.ReasonSiteUnavailable, "the site keeps redirecting: one action led through more than %d pages, the last %s", MaxLoads, t.shownURL())
	}
	t.checkShown()
}

// after carries over why a document is Chrome's error page.
func (l loading) after(before loading, unreachable string) loading {
	if unreachable != "" {
		if l.failure = before.nextFailure; l.failure == "" {
			l.failure = "the page did not load"
		}
	}
	return l
}

// outage returns the failure to give if the tab shows no page, or the site's own error page.
func (t *Tab) outage() *protocol.Failure {
	switch f := t.main; {
	case f.status >= 500 || f.status == 429:
		return protocol.Fail(v1alpha1.ReasonSiteUnavailable, "%s answered with HTTP status %d; try again later", t.shownURL(), f.status)
	case f.failure != "":
		return unreachable(t.shownURL(), f.failure)
	}
	return nil
}

var networkCures = map[string]string{
	"NAME_NOT_RESOLVED":  "no such host is known; check the address, and the runner's DNS",
	"CONNECTION_REFUSED": "the connection was refused; check the address and port, and that the site is up",
	"TOO_MANY_REDIRECTS": "it redirects without end",
	"ERR_CERT_":          "its certificate is not trusted",
	"PROXY":              "the proxy failed; check its address and credentials",
	"TUNNEL":             "the proxy refused the connection; check its credentials and rules",
	"CACHE_MISS":         "it is the answer to a form, which going back does not send again; open the page anew, or add a reload",
	"UNSAFE_PORT":        "Chrome does not use that port; serve the site on another",
}

func unreachable(address, code string) *protocol.Failure {
	cure := "check the address, and that the runner can reach it"
	for part, known := range networkCures {
		if strings.Contains(code, part) {
			cure = known
		}
	}
	return protocol.Fail(v1alpha1.ReasonSiteUnavailable, "%s cannot be loaded (%s): %s", address, code, cure)
}

// Goto loads an address.
func (t *Tab) Goto(ctx context.Context, address string) error {
	b := t.browser
	if !b.settings.Allowed.Allows(address) {
		return b.notAllowed(address)
	}
	return t.navigate(ctx, address, func() error {
		result, err := call(ctx, t.session, page.Navigate, page.NavigateParams{URL: address})
		switch {
		case refused(err):
			return protocol.Fail(v1alpha1.ReasonInvalidScript, "%q is not an address that Chrome can open", b.clip(address, 200))
		case err != nil || result.ErrorText == "" || result.IsDownload:
			return err
		case result.ErrorText == "net::ERR_ABORTED" || result.ErrorText == "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
			// A blocked redirect has raised its fault, and a bare error status is the next step's to judge.
			return nil
		}
		return unreachable(b.clip(address, 200), result.ErrorText)
	})
}

// navigate runs a command that makes the tab load a page, and waits for that page.
func (t *Tab) navigate(ctx context.Context, address string, start func() error) error {
	t.begin(t.main)
	t.browser.update(func() { t.main.destination = address })
	err := start()
	if err == nil {
		err = t.follow(ctx)
	}
	return t.diagnose(ctx, err)
}
