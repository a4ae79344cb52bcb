package browser

import (
	"context"
	"time"
)

// restore takes a search that found nothing out of its box, and closes the list.
func (d *dropdown) restore(ctx context.Context) error {
	if d.search != 0 {
		if err := d.typeSearch(ctx, d.search, ""); err != nil {
			return err
		}
	}
	_, err := d.close(ctx)
	return err
}

// close puts away a list that stays open, by the gentlest way that works, and reports whether it had to.
func (d *dropdown) close(ctx context.Context) (acted bool, err error) {
	var v listState
	ways := []func() error{
		func() error { return d.set(ctx, nil, "leaveList") },
		func() error {
			if v.Keys == 0 {
				return nil
			}
			return d.part(v.Keys).pressKey(ctx, "Escape")
		},
		func() error {
			if v.Blank == nil {
				return nil
			}
			blank := &Element{tab: d.tab, place: d.place, seen: *v.Blank}
			blank.seen.State = stateFound
			if err := blank.surface(ctx, NeedClick); err != nil || blank.seen.State != stateFound {
				return err
			}
			return blank.click(ctx, Click{})
		},
		func() error {
			_, err := d.clickOn(ctx, d.seen.Handle, NeedSelect)
			return err
		},
	}
	for i, way := range ways {
		// A list that does not say whether it is open may be closing by itself.
		patience := time.Now().Add(stillPatience / 3)
		if _, err = d.retry(ctx, func() (bool, error) {
			v, err = d.ask(ctx, "listLeft")
			return !v.Open || v.Quiet > quietToClose || v.Sure && i == 0 || time.Now().After(patience), err
		}); err != nil || !v.Open {
			return i > 0, err
		}
		if err = undelivered(way()); err != nil {
			return true, err
		}
	}
	return true, nil
}
