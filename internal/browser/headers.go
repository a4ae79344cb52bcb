package browser

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"

	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/secret"
)

// Header is added to the requests that the allowed sites make to one another.
type Header struct {
	Name  string
	Value script.Text
}

func (h Header) mayGo(address string) bool {
	return !slices.ContainsFunc(h.Value.Secrets, func(v secret.Value) bool { return !v.Origins.Allows(address) })
}

// headersFor returns all the headers that a request is to have, or nil to leave it as it is. Chrome
// applies them to one hop and pauses again after a redirect, so each address is judged by itself.
func (t *Tab) headersFor(paused *fetch.EventRequestPaused) []*fetch.HeaderEntry {
	settings, address := &t.browser.settings, paused.Request.URL
	if len(settings.Headers) == 0 || !settings.Allowed.Allows(address) || t.browser.frames[paused.FrameID].foreign() {
		return nil
	}
	var entries []*fetch.HeaderEntry
	for _, h := range settings.Headers {
		if h.mayGo(address) {
			entries = append(entries, &fetch.HeaderEntry{Name: h.Name, Value: h.Value.Value})
		}
	}
	if len(entries) == 0 {
		return nil
	}
	for name, value := range paused.Request.Headers {
		if !slices.ContainsFunc(entries, func(e *fetch.HeaderEntry) bool { return strings.EqualFold(e.Name, name) }) {
			entries = append(entries, &fetch.HeaderEntry{Name: name, Value: fmt.Sprint(value)})
		}
	}
	return entries
}

// foreign reports a frame that is, or is inside, a third party's. Its requests must not borrow the user's headers.
func (f *frame) foreign() bool {
	for ; f != nil && f.parent != nil; f = f.parent {
		// A document's first requests can be paused before its commit is announced.
		for _, address := range []string{f.url, f.destination} {
			if origin.Of(address) != "" && !f.tab.browser.settings.Allowed.Allows(address) {
				return true
			}
		}
	}
	return false
}
