package browser

import (
	"context"
	"slices"
	"strings"
)

// searchesFor lists what to type for an option. A search may know only the start of the text, or
// other words altogether; the whole text comes again last, for an answer that is very slow.
func searchesFor(text string) []string {
	start := text
	if end := strings.IndexFunc(text, func(r rune) bool { return !isAlphanumeric(r) }); end > 0 {
		start = text[:end]
	}
	return slices.Compact([]string{text, start, "", text})
}

// hunt is the search for one option.
type hunt struct {
	*dropdown
	searches []string
	searched int
	nudged   bool
	last     listState
}

// step clicks the option if it shows, and otherwise does the next thing that may bring it up.
func (h *hunt) step(ctx context.Context) (done bool, err error) {
	for h.last.Moved = true; h.last.Moved; {
		if h.last, err = h.ask(ctx, "findOption", h.searched > 0); err != nil {
			return false, err
		}
		h.last.Moved = h.last.Moved && limitOf(ctx).left() > 0
	}
	switch v := h.last; {
	case v.Option != 0:
		return h.clickOn(ctx, v.Option, NeedClick)
	case v.Problem == "several" || v.Problem == "disabled":
		// The list may be one that is about to be replaced.
		return v.Quiet > quietToSearch, nil
	case v.Held:
		return true, nil
	case v.Search != 0 && h.searched < len(h.searches):
		if first := h.searched == 0 && !v.Opening; first || v.Quiet > quietToSearch {
			h.searched++
			return false, h.typeSearch(ctx, v.Search, h.searches[h.searched-1])
		}
	case !v.Open && !h.nudged && v.Quiet > quietToNudge:
		h.nudged = true
		if v.Closed {
			// The list was open, and the click closed it.
			return false, h.open(ctx)
		}
		if h.Facts.Role == "combobox" && !v.Opening {
			return false, undelivered(h.pressKey(ctx, "ArrowDown"))
		}
	}
	return false, nil
}

func (d *dropdown) typeSearch(ctx context.Context, box int, text string) error {
	d.search, d.touched = box, true
	if err := d.world.call(ctx, nil, "noteSearch", text); err != nil {
		return err
	}
	return undelivered(d.part(box).search(ctx, text))
}
