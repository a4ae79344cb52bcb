package browser

import (
	"context"
	"strings"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/target"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/secret"
)

// MainTab is the name of the tab that a Browser starts with.
const MainTab = script.MainTab

// Browser is one Run's view of Chrome: its own cookies, storage and tabs. One goroutine uses it at a time.
type Browser struct {
	chrome   *Chrome
	id       cdp.BrowserContextID
	settings Settings

	// mu guards the state below, and that of the Browser's tabs and frames.
	mu      sync.Mutex
	changed chan struct{}
	tabs    []*Tab
	frames  map[cdp.FrameID]*frame
	// fault is something that happened by itself and fails the step under way.
	fault    *protocol.Failure
	dialog   *Answer
	download *download
	// strayDownload names a file that a step other than download was offered.
	strayDownload string
	// endless holds the kinds of request that were waited for in vain.
	endless map[string]bool
	// pins are the current elements of the loops under way.
	pins map[string]*Pin
	// localised are the sessions that have been given a locale or a time zone.
	localised []*session
	// challenged holds the requests for which the proxy has been given its credentials.
	challenged map[fetch.RequestID]bool
	// given are the secrets that pages have had, and sought those that the step under way looks for.
	given, sought []secret.Value
	// visited holds the allowed origins that have shown a document, if a profile is kept.
	visited map[string]bool
	// miss is used only on the steps' path, and needs no lock.
	miss *Miss
	air  onAir
}

// Open starts a Browser with one blank tab.
func (c *Chrome) Open(ctx context.Context, settings Settings) (*Browser, error) {
	created, err := call(ctx, c.root, target.CreateBrowserContext, settings.browserContext())
	if err != nil {
		return nil, err
	}
	b := &Browser{
		chrome: c, id: created.BrowserContextID, settings: settings,
		changed: make(chan struct{}), frames: map[cdp.FrameID]*frame{}, endless: map[string]bool{}, pins: map[string]*Pin{},
		challenged: map[fetch.RequestID]bool{},
	}
	for _, header := range settings.Headers {
		b.Give(header.Value.Secrets...)
	}
	c.mu.Lock()
	c.browsers[b.id] = b
	c.mu.Unlock()
	err = waitAll(ctx,
		send(c.root, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
			Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName, BrowserContextID: b.id,
			DownloadPath: settings.Downloads, EventsEnabled: new(true),
		}))
	var first *Tab
	if err == nil {
		first, err = b.NewTab(ctx, MainTab)
	}
	if err == nil {
		err = first.checkTimeZone(ctx)
	}
	if err == nil {
		err = first.forgetClipboard(ctx)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Close throws the Browser's tabs, cookies and storage away. Nothing more enters the trace.
func (b *Browser) Close() {
	b.chrome.mu.Lock()
	delete(b.chrome.browsers, b.id)
	b.chrome.mu.Unlock()
	b.update(b.traceOpenRequests)
	send(b.chrome.root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: b.id})
}

// update changes the state, and wakes whoever waits on it.
func (b *Browser) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	close(b.changed)
	b.changed = make(chan struct{})
}

// read returns something of the state.
func read[T any](b *Browser, get func() T) T {
	b.mu.Lock()
	defer b.mu.Unlock()
	return get()
}

// forever is what a condition of await returns when only an event can end the wait.
const forever = time.Duration(1<<63 - 1)

// await waits while left, which runs with the state locked, returns a positive time: how long
// the wait lasts if nothing more happens. A fault ends the wait.
func (b *Browser) await(ctx context.Context, left func() time.Duration) error {
	for {
		b.mu.Lock()
		fault, wait, changed := b.fault, left(), b.changed
		b.fault = nil
		b.mu.Unlock()
		if fault != nil {
			return fault
		}
		if wait <= 0 {
			return nil
		}
		select {
		case <-changed:
		case <-time.After(wait):
		case <-b.chrome.root.conn.done:
			return errChromeExited
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// until adapts a plain condition to await.
func until(done func() bool) func() time.Duration {
	return func() time.Duration {
		if done() {
			return 0
		}
		return forever
	}
}

// Fault returns what has gone wrong by itself since the last step, such as a blocked navigation.
func (b *Browser) Fault(ctx context.Context) error {
	return b.await(ctx, func() time.Duration { return 0 })
}

func (b *Browser) raise(reason v1alpha1.Reason, format string, args ...any) {
	if h := b.air.hands; h != nil {
		h.notice(b.clip(protocol.Fail(reason, format, args...).Message, 400))
	} else if b.fault == nil {
		b.fault = protocol.Fail(reason, format, args...)
	}
}

// clip redacts a text from the page, and only then cuts it to a size fit for a message.
func (b *Browser) clip(text string, size int) string {
	runes := []rune(strings.TrimSpace(b.settings.Redactor.String(text)))
	if len(runes) <= size {
		return string(runes)
	}
	return string(runes[:size]) + "…"
}
