package browser

import (
	"context"
	"mime"
	"path/filepath"
	"slices"
	"strings"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
)

// MaxDownloadBytes is the size of the largest file that a step downloads.
const MaxDownloadBytes = 2 << 30

// Download is a file that has arrived whole.
type Download struct {
	// Path is where it is, in the Browser's folder for downloads.
	Path string
	// Name is what the site calls it. It is neither safe nor redacted.
	Name string
}

// download is the file that the step under way waits for.
type download struct {
	guid, name string
	received   float64
	done       bool
	// direct says that the step gave the file's address, so a page in its place is an error.
	direct bool
	// page is the last page that came instead.
	page string
}

func (d *download) awaited() bool { return d != nil && d.guid == "" }

// Download runs an action that makes the site offer a file, and waits for all of that file.
// Chrome fetches it, once, with the page's cookies.
func (t *Tab) Download(ctx context.Context, action func() error) (*Download, error) {
	return t.fetchFile(ctx, &download{}, action)
}

// DownloadURL fetches the file at an address. The tab keeps its page.
func (t *Tab) DownloadURL(ctx context.Context, address string) (*Download, error) {
	if origin.Forbidden(address) {
		return nil, t.browser.notAllowed(address)
	}
	return t.fetchFile(ctx, &download{direct: true}, func() error {
		t.begin(t.main)
		_, err := call(ctx, t.session, page.Navigate, page.NavigateParams{URL: address, Referrer: origin.Of(t.URL())})
		return t.diagnose(ctx, err)
	})
}

func (t *Tab) fetchFile(ctx context.Context, d *download, action func() error) (*Download, error) {
	b, l := t.browser, limitOf(ctx)
	var known int
	b.update(func() { b.download, known = d, len(b.tabs) })
	defer b.update(func() {
		b.download = nil
		if d.guid != "" && !d.done {
			b.cancelDownload(d.guid)
		}
		for _, opened := range b.tabs[known:] {
			if !opened.closed && opened.name == "" {
				opened.discard()
			}
		}
	})
	if err := action(); err != nil {
		return nil, err
	}
	var failure error
	err := b.await(ctx, l.within(func() bool {
		for _, opened := range b.tabs[known:] {
			if opened.blocked != nil && d.awaited() {
				failure = opened.blocked
			}
		}
		if t.crash != nil {
			failure = t.crash
		}
		return d.done || failure != nil
	}))
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case err != nil:
		return nil, err
	case d.done:
		return &Download{Path: filepath.Join(b.settings.Downloads, d.guid), Name: d.name}, nil
	case failure != nil:
		return nil, failure
	case d.guid != "":
		return nil, protocol.Fail(v1alpha1.ReasonDownloadFailed, "only %.0f bytes of %q had come after %s. For a large file, raise the step's timeout", d.received, b.clip(d.name, 120), l.timeout)
	case d.page != "":
		return nil, protocol.Fail(v1alpha1.ReasonDownloadFailed, "the site gave the page %s, and no file within %s", b.clip(d.page, 200), l.timeout)
	}
	return nil, protocol.Fail(v1alpha1.ReasonDownloadFailed, "the site offered no file within %s", l.timeout)
}

// StrayDownload names the file that the last action was offered and did not keep, if any.
func (b *Browser) StrayDownload() string {
	return read(b, func() string { return b.strayDownload })
}

func (b *Browser) cancelDownload(guid string) {
	send(b.chrome.root, cdpbrowser.CancelDownload, cdpbrowser.CancelDownloadParams{GUID: guid, BrowserContextID: b.id})
}

func (b *Browser) handleDownload(e event) {
	d := b.download
	on(e, cdpbrowser.DownloadWillBegin, func(begin *cdpbrowser.EventDownloadWillBegin) {
		f := b.frames[begin.FrameID]
		if f == nil {
			return
		}
		f.started = false
		if d.awaited() && (origin.Of(begin.URL) == "" || !origin.Forbidden(begin.URL)) {
			d.guid, d.name = begin.GUID, begin.SuggestedFilename
			return
		}
		b.strayDownload = b.clip(begin.SuggestedFilename, 120)
		b.settings.Trace.Add(trace.KindNote, f.tab.name, trace.Note{Text: "no download step was waiting for the file " + b.strayDownload})
		b.cancelDownload(begin.GUID)
	})
	on(e, cdpbrowser.DownloadProgress, func(progress *cdpbrowser.EventDownloadProgress) {
		if d == nil || d.guid != progress.GUID {
			return
		}
		switch d.received = progress.ReceivedBytes; {
		case max(progress.TotalBytes, progress.ReceivedBytes) > MaxDownloadBytes:
			b.raise(v1alpha1.ReasonLimitExceeded, "%q is larger than the limit of %d GiB", b.clip(d.name, 120), MaxDownloadBytes>>30)
		case progress.State == cdpbrowser.DownloadProgressStateCanceled:
			b.raise(v1alpha1.ReasonDownloadFailed, "the download of %q broke off after %.0f bytes", b.clip(d.name, 120), d.received)
		default:
			d.done = progress.State == cdpbrowser.DownloadProgressStateCompleted
		}
	})
}

// gateResponse sees the answer to each request for a document that began while a file was awaited.
// It has Chrome save what Chrome would otherwise show, such as an inline PDF.
func (t *Tab) gateResponse(s *session, paused *fetch.EventRequestPaused, allowed bool) {
	b, d := t.browser, t.browser.download
	address, status := b.clip(paused.Request.URL, 200), paused.ResponseStatusCode
	kind, _, _ := mime.ParseMediaType(header(paused, "Content-Type"))
	disposition := header(paused, "Content-Disposition")
	attached := strings.HasPrefix(strings.ToLower(disposition), "attachment")
	isPage := !attached && (kind == "" || kind == "text/html" || kind == "application/xhtml+xml")
	// An advert's frame may load at any time, and is no part of the download.
	f := t.frame(paused.FrameID, "")
	ours := d.awaited() && (f == t.main || f == t.actedIn || attached || kind == "application/pdf" || b.settings.Allowed.Allows(paused.Request.URL))
	abort := func(reason v1alpha1.Reason, format string, args ...any) {
		send(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonAborted})
		b.raise(reason, format, args...)
	}
	switch {
	case ours && paused.ResponseErrorReason != "":
		abort(v1alpha1.ReasonSiteUnavailable, "%s cannot be loaded (%s)", address, paused.ResponseErrorReason)
	case ours && (status >= 500 || status == 429):
		abort(v1alpha1.ReasonSiteUnavailable, "%s answered with HTTP status %d, and no file; try again later", address, status)
	case ours && status >= 400:
		abort(v1alpha1.ReasonDownloadFailed, "%s answered with HTTP status %d, and no file", address, status)
	case status/100 == 3 || status == 204:
		send(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID})
	case ours && isPage && d.direct:
		abort(v1alpha1.ReasonDownloadFailed, "%s is a web page, not a file; the site may want a sign-in", address)
	case ours && !isPage:
		headers := slices.DeleteFunc(paused.ResponseHeaders, func(h *fetch.HeaderEntry) bool { return strings.EqualFold(h.Name, "Content-Disposition") })
		if _, parameters, found := strings.Cut(disposition, ";"); found {
			disposition = parameters
		} else if !strings.Contains(disposition, "=") {
			disposition = ""
		}
		headers = append(headers, &fetch.HeaderEntry{Name: "Content-Disposition", Value: "attachment;" + disposition})
		send(s, fetch.ContinueResponse, fetch.ContinueResponseParams{RequestID: paused.RequestID, ResponseCode: status, ResponsePhrase: "OK", ResponseHeaders: headers})
	case !allowed:
		t.block(s, paused)
	default:
		// A page may be the one that says "your download will begin shortly".
		if ours {
			d.page = paused.Request.URL
		}
		send(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID})
	}
}

func header(paused *fetch.EventRequestPaused, name string) string {
	for _, h := range paused.ResponseHeaders {
		if strings.EqualFold(h.Name, name) {
			return h.Value
		}
	}
	return ""
}
