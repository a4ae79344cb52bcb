package browser

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
)

// stagingTab reaches an origin's local storage through an empty page that the site is never asked for. No step can name it.
const stagingTab = "(profile)"

// The functions that run in a page of the origin.
const (
	writeStorage = `(items) => { for (const { name, value } of items) localStorage.setItem(name, value) }`
	readStorage  = `() => JSON.stringify(Array.from({ length: localStorage.length }, (_, i) => localStorage.key(i)).map((name) => ({ name, value: localStorage.getItem(name) })))`
)

// stage answers a request of the staging tab, and notes the origins that other tabs come to.
func (t *Tab) stage(s *session, paused *fetch.EventRequestPaused) (answered bool) {
	if t.name == stagingTab {
		send(s, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: paused.RequestID, ResponseCode: http.StatusOK, Body: []byte(`<link rel=icon href="data:,">`),
			ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}, {Name: "Cache-Control", Value: "no-store"}},
		})
		return true
	}
	if b := t.browser; b.visited != nil && paused.ResourceType == network.ResourceTypeDocument && b.settings.Allowed.Allows(paused.Request.URL) {
		b.visited[origin.Of(paused.Request.URL)] = true
	}
	return false
}

// Restore gives a new Browser a profile, which may be empty, and readies it for Profile.
func (b *Browser) Restore(ctx context.Context, profile *protocol.Profile) error {
	b.update(func() { b.visited = map[string]bool{} })
	// One at a time, since Chrome refuses all of a list for one cookie that it does not like.
	var replies []*reply
	for _, c := range profile.Cookies {
		replies = append(replies, send(b.chrome.root, storage.SetCookies, storage.SetCookiesParams{BrowserContextID: b.id, Cookies: []*network.CookieParam{cookieParam(c)}}))
	}
	for _, r := range replies {
		if err := r.wait(ctx); err != nil && !refused(err) {
			return err
		}
	}
	defer b.CloseTab(stagingTab)
	for _, s := range profile.Origins {
		w, err := b.worldAt(ctx, origin.Of(s.Origin))
		if err == nil {
			_, err = w.run(ctx, writeStorage, s.Items)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func cookieParam(c protocol.Cookie) *network.CookieParam {
	param := &network.CookieParam{
		Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly,
		SameSite: network.CookieSameSite(c.SameSite), Expires: cdp.TimeSinceEpoch(max(c.Expires, 0)),
	}
	if c.PartitionKey != "" {
		param.PartitionKey = &network.CookiePartitionKey{TopLevelSite: c.PartitionKey, HasCrossSiteAncestor: c.CrossSite == nil || *c.CrossSite}
	}
	return param
}

// Profile returns the cookies and local storage of the allowed sites. restored is what Restore was given.
func (b *Browser) Profile(ctx context.Context, restored *protocol.Profile) (*protocol.Profile, error) {
	jar, err := call(ctx, b.chrome.root, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: b.id})
	if err != nil {
		return nil, err
	}
	visited := read(b, func() map[string]bool { return maps.Clone(b.visited) })
	profile := &protocol.Profile{Origins: slices.DeleteFunc(slices.Clone(restored.Origins), func(s protocol.Storage) bool { return visited[origin.Of(s.Origin)] })}
	for _, c := range jar.Cookies {
		kept := protocol.Cookie{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires, HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: string(c.SameSite)}
		if key := c.PartitionKey; key != nil {
			kept.PartitionKey, kept.CrossSite = key.TopLevelSite, &key.HasCrossSiteAncestor
		}
		if !c.PartitionKeyOpaque {
			profile.Cookies = append(profile.Cookies, kept)
		}
	}
	defer b.CloseTab(stagingTab)
	for _, at := range slices.Sorted(maps.Keys(visited)) {
		items, err := b.storageAt(ctx, at)
		if err != nil {
			return nil, err
		}
		profile.Origins = append(profile.Origins, protocol.Storage{Origin: at, Items: items})
	}
	return profile.Within(b.settings.Allowed), nil
}

func (b *Browser) storageAt(ctx context.Context, at string) (items []protocol.StorageItem, err error) {
	w, err := b.worldAt(ctx, at)
	if err != nil {
		return nil, err
	}
	result, err := w.run(ctx, readStorage)
	if err != nil {
		return nil, err
	}
	var text string
	if err = json.Unmarshal(result.Value, &text); err == nil {
		err = json.Unmarshal([]byte(text), &items)
	}
	return items, err
}

// worldAt returns a document of an origin: that of an open tab, or else one that is staged.
func (b *Browser) worldAt(ctx context.Context, at string) (*world, error) {
	if open := read(b, func() *world {
		for _, t := range b.openTabs() {
			if w := t.main.world; w != nil && !t.main.started && origin.Of(w.origin) == at {
				return w
			}
		}
		return nil
	}); open != nil {
		return open, nil
	}
	tab, err := b.Tab(stagingTab)
	if err != nil {
		if tab, err = b.NewTab(ctx, stagingTab); err != nil {
			return nil, err
		}
		send(tab.session, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	}
	if err := tab.Goto(ctx, at+"/"); err != nil {
		return nil, err
	}
	return tab.main.enter(ctx)
}
