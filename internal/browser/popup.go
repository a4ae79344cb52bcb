package browser

import (
	"context"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// Opening runs an action that makes the site open a tab, and gives that tab a name.
func (b *Browser) Opening(ctx context.Context, name string, action func() error) error {
	known := read(b, func() int { return len(b.tabs) })
	if err := action(); err != nil {
		return err
	}
	l := limitOf(ctx)
	var blocked *protocol.Failure
	var opened *Tab
	err := b.await(ctx, l.within(func() bool {
		for _, t := range b.tabs[known:] {
			// An advert may open beside the tab that is meant. It never gets as far as a page.
			if t.blocked != nil {
				blocked = t.blocked
			} else if t.name == "" && (t.closed || t.main.arriving() <= 0 || t.main.url != "about:blank") {
				opened = t
			}
		}
		pending := slices.ContainsFunc(b.tabs[known:], func(t *Tab) bool { return !t.closed })
		return opened != nil || blocked != nil && !pending
	}))
	switch {
	case err != nil:
		return err
	case opened == nil && blocked != nil:
		return blocked
	case opened == nil:
		return protocol.Fail(v1alpha1.ReasonTargetNotFound, "no tab opened within %s; if the page opens in the same tab, remove opensTab", l.timeout)
	}
	b.update(func() { opened.name = name })
	return nil
}

// CloseTab closes the tabs of a name. One that has closed itself is no fault.
func (b *Browser) CloseTab(name string) {
	b.update(func() {
		for _, t := range b.openTabs() {
			if t.name == name {
				t.discard()
			}
		}
	})
}

// hasUnclaimedTab reports a tab that the site opened and no step has named.
func (b *Browser) hasUnclaimedTab() bool {
	return slices.ContainsFunc(b.openTabs(), func(t *Tab) bool { return t.name == "" })
}

// Claim gives a name to the newest tab that the site has opened and no step has named, and reports whether there was one.
func (b *Browser) Claim(name string) (claimed bool) {
	b.update(func() {
		for _, t := range slices.Backward(b.openTabs()) {
			if t.name == "" && !claimed {
				t.name, claimed = name, true
			}
		}
	})
	return claimed
}

// Has reports whether a tab of this name is open.
func (b *Browser) Has(name string) bool {
	_, err := b.Tab(name)
	return err == nil
}
