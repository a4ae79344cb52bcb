package browser

import (
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
)

// interception says which requests Chrome pauses. A pause costs a round trip, so it is only those for
// documents, unless any request may need a header or be the first that the proxy challenges.
func (s *Settings) interception() fetch.EnableParams {
	pattern := &fetch.RequestPattern{ResourceType: network.ResourceTypeDocument}
	if len(s.Headers) > 0 || s.Proxy != nil && s.Proxy.Credentials != nil {
		pattern = &fetch.RequestPattern{URLPattern: "*"}
	}
	return fetch.EnableParams{Patterns: []*fetch.RequestPattern{pattern}, HandleAuthRequests: new(s.Proxy != nil)}
}

// gate decides on each request for a document, redirects included, before Chrome sends it.
func (t *Tab) gate(s *session, paused *fetch.EventRequestPaused) {
	b, address := t.browser, paused.Request.URL
	top := paused.FrameID == t.main.id
	allowed := !top || b.settings.Allowed.Allows(address)
	switch {
	case t.stage(s, paused):
	case paused.ResourceType != network.ResourceTypeDocument:
		send(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID, Headers: t.headersFor(paused)})
	case paused.ResponseStatusCode != 0 || paused.ResponseErrorReason != "":
		t.gateResponse(s, paused, allowed)
	case origin.Forbidden(address) || !allowed && !b.download.awaited():
		t.block(s, paused)
	default:
		// Another site may serve a file, though not a page. Only its response can tell.
		send(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID, Headers: t.headersFor(paused), InterceptResponse: new(b.download.awaited())})
	}
}

// block drops a request. The tab keeps the page that it has.
func (t *Tab) block(s *session, paused *fetch.EventRequestPaused) {
	send(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonAborted})
	if paused.FrameID == t.main.id {
		t.refuse(paused.Request.URL)
	}
}

// refuse fails the step under way, unless the tab is one that no step asked for, such as an advert's.
func (t *Tab) refuse(address string) {
	b := t.browser
	failure := b.notAllowed(address)
	b.settings.Trace.Add(trace.KindNote, t.name, trace.Note{Text: failure.Message})
	if t.name == "" {
		t.blocked = failure
		t.discard()
		return
	}
	b.raise(failure.Reason, "%s", failure.Message)
}

// checkShown catches a page that arrived with no request for the gate to see, as from a service worker.
func (t *Tab) checkShown() {
	address := strings.TrimPrefix(t.main.url, "blob:")
	if t.main.failure != "" || strings.HasPrefix(address, "about:blank") || t.browser.settings.Allowed.Allows(address) {
		return
	}
	send(t.session, page.Navigate, page.NavigateParams{URL: "about:blank"})
	t.refuse(address)
}

func (b *Browser) notAllowed(address string) *protocol.Failure {
	if origin.Forbidden(address) {
		return protocol.Fail(v1alpha1.ReasonOriginNotAllowed,
			"%q is never opened: a page must be http or https, and not at a link-local address", b.clip(address, 120))
	}
	return protocol.Fail(v1alpha1.ReasonOriginNotAllowed, "%s is outside the allowed sites (%s). If the flow needs it, add it to spec.policy.allowedOrigins",
		b.clip(origin.Of(address), 200), b.settings.Allowed)
}
