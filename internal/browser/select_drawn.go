package browser

import (
	"context"
	"errors"
	"strings"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// How long, in milliseconds, a page must have had nothing under way before the next thing is tried.
const (
	quietToSearch = 150
	quietToNudge  = 400
	quietToReopen = 300
	quietToJudge  = 1000
	quietToClose  = 40
)

// undoHorizon takes in the timers with which a page takes a choice back, and not those of closing transitions.
const undoHorizon = 60 * time.Millisecond

// listState is what the in-page script sees of a drop-down that the page draws itself.
type listState struct {
	choice
	// Text is the option's text, where the step gave the value of a native option behind it.
	Text   string `json:"text"`
	Held   bool   `json:"held"`
	Shows  string `json:"shows"`
	Marks  bool   `json:"marks"`
	Option int    `json:"option"`

	Open    bool    `json:"open"`
	Sure    bool    `json:"sure"`
	Opening bool    `json:"opening"`
	Closed  bool    `json:"closed"`
	Moved   bool    `json:"moved"`
	Quiet   float64 `json:"quiet"`

	Search int       `json:"search"`
	Keys   int       `json:"keys"`
	Blank  *sighting `json:"blank"`
}

// dropdown works one drop-down that is not native.
type dropdown struct {
	*Element
	// touched says that some input has reached the page.
	touched bool
	// search is the box in which a search was left, or 0.
	search int
}

func (e *Element) selectDrawn(ctx context.Context, values []string) error {
	var kind *struct {
		Single bool `json:"single"`
	}
	if err := e.world.call(ctx, &kind, "beginChoosing", e.seen.Handle); errors.Is(err, errGone) || err == nil && kind == nil {
		return ErrNotDelivered
	} else if err != nil {
		return err
	}
	if kind.Single && len(values) > 1 {
		return e.noOption(choice{Problem: "single"}, values)
	}
	d := &dropdown{Element: e}
	err := d.chooseAll(ctx, values)
	if errors.Is(err, errGone) {
		err = ErrNotDelivered
	}
	if d.touched {
		return noRepeat(err)
	}
	return err
}

func (d *dropdown) chooseAll(ctx context.Context, values []string) error {
	var showed string
	for _, value := range values {
		v, err := d.choose(ctx, value)
		if err != nil {
			if _, refused := errors.AsType[*protocol.Failure](err); refused {
				// An optional step or a repair goes on from this page.
				_ = d.restore(ctx)
			}
			return err
		}
		showed = v.Shows
	}
	if !d.touched {
		return nil
	}
	closed, err := d.close(ctx)
	if err == nil && (closed || len(values) > 1) {
		err = d.stillHolds(ctx, values, showed)
	}
	if errors.Is(err, errGone) {
		return nil
	}
	return err
}

func (d *dropdown) ask(ctx context.Context, name string, args ...any) (listState, error) {
	var v listState
	err := d.world.call(ctx, &v, name, args...)
	if read(d.tab.browser, d.tab.busy) > 0 {
		v.Quiet = 0
	}
	return v, err
}

// clickOn clicks an element if it is ready, and reports whether the click arrived.
func (d *dropdown) clickOn(ctx context.Context, handle int, need Need) (bool, error) {
	e, err := d.beside(ctx, handle, need)
	if err != nil || e.seen.State != stateFound {
		return false, err
	}
	// The step's risk was judged on the drop-down, before its options showed.
	if need == NeedClick && (e.Facts.Method != "" || e.Facts.Submits && e.Facts.Form != nil && e.Facts.Form.Method == "post") {
		return false, protocol.Fail(v1alpha1.ReasonValueRejected, "the option sends a form, which select never does. Open the list with click, and click the option")
	}
	err = e.click(ctx, Click{})
	if errors.Is(err, ErrNotDelivered) {
		return false, nil
	}
	d.touched = true
	return err == nil, err
}

func (d *dropdown) open(ctx context.Context) error {
	if !d.touched {
		err := d.click(ctx, Click{})
		d.touched = err == nil
		return err
	}
	done, err := d.retry(ctx, func() (bool, error) { return d.clickOn(ctx, d.seen.Handle, NeedSelect) })
	if err == nil && !done {
		return protocol.Fail(v1alpha1.ReasonValueRejected, "the drop-down could not be opened again")
	}
	return err
}

// choose brings one value to be chosen. It never clicks an option that is chosen already.
func (d *dropdown) choose(ctx context.Context, value string) (listState, error) {
	v, err := d.ask(ctx, "seekValue", value)
	if err != nil || v.Held {
		return v, err
	}
	if !v.Open {
		if err := d.open(ctx); err != nil {
			return v, err
		}
	}
	h := hunt{dropdown: d, searches: searchesFor(v.Text)}
	done, err := d.retry(ctx, func() (bool, error) { return h.step(ctx) })
	switch {
	case err == nil && h.last.Held && d.search != 0:
		return h.last, d.typeSearch(ctx, d.search, "")
	case err != nil || h.last.Held:
		return h.last, err
	case !done && h.last.Option != 0:
		return v, protocol.Fail(v1alpha1.ReasonValueRejected, "the option %q stayed covered or kept moving", d.tab.browser.clip(value, 120))
	case !done && len(h.last.Options) == 0 && h.searched == 0 && h.last.Problem == "missing":
		return v, protocol.Fail(v1alpha1.ReasonValueRejected, "clicking the target opened no list of options")
	case h.last.Option == 0:
		return v, d.noOption(h.last.choice, []string{value})
	}
	d.search = 0
	if v, err = d.taken(ctx, value); errors.Is(err, errGone) {
		// A choice that replaces its page has plainly been taken.
		return v, nil
	}
	return v, err
}

// undelivered forgives input that the page's guard turned away, where the next look shows what came of it.
func undelivered(err error) error {
	if errors.Is(err, ErrNotDelivered) {
		return nil
	}
	return err
}

// taken waits for the widget to show that it took the option that was clicked.
func (d *dropdown) taken(ctx context.Context, value string) (v listState, err error) {
	if _, err = d.retry(ctx, func() (bool, error) {
		v, err = d.ask(ctx, "choiceTaken", undoHorizon.Milliseconds())
		return v.Held || v.Quiet > quietToJudge || v.Marks && !v.Open && v.Quiet > quietToReopen, err
	}); err != nil || v.Held {
		return v, err
	}
	if v.Marks && !v.Open {
		// A menu whose button never changes shows its choice only while it is open.
		var again listState
		if err = d.open(ctx); err == nil {
			_, err = d.retry(ctx, func() (bool, error) {
				again, err = d.ask(ctx, "markedNow")
				return again.Problem == "", err
			})
		}
		if err != nil || again.Held {
			return v, err
		}
	}
	return v, d.undone(v.Shows, value)
}

// stillHolds checks that neither a later value nor closing the list took a value back.
func (d *dropdown) stillHolds(ctx context.Context, values []string, showed string) error {
	var v listState
	_, err := d.retry(ctx, func() (_ bool, err error) {
		v, err = d.ask(ctx, "choicesKept", showed)
		return v.Held || v.Quiet > quietToJudge, err
	})
	if err != nil || v.Held {
		return err
	}
	return d.undone(v.Shows, strings.Join(values, ", "))
}
