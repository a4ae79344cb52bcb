package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/input"
)

// ErrNotDelivered says that the page changed under an action, and that no handler of the page
// saw it. This is the only error after which the action may be sent again.
var ErrNotDelivered = errors.New("the element changed before the action reached it")

// arm readies the page's guard for input, through one of the in-page script's functions.
func (e *Element) arm(ctx context.Context, name string, args ...any) error {
	var ready bool
	if err := e.world.call(ctx, &ready, name, args...); errors.Is(err, errGone) || err == nil && !ready {
		return ErrNotDelivered
	} else if err != nil {
		return err
	}
	return nil
}

// dispatch sends input events back to back, and waits for the page to handle them and for what they cause.
func (e *Element) dispatch(ctx context.Context, events func(*session) []*reply) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	t := e.tab
	t.begin(e.world.frame)
	err := waitAll(ctx, events(t.session)...)
	var state string
	if err == nil {
		state, err = e.afterInput(ctx)
	}
	// An event that went astray into another frame was swallowed by that frame's guard.
	if state == "missed" || state == "waiting" && read(t.browser, t.hasFrames) {
		return ErrNotDelivered
	}
	// An action that replaces its own page, or closes its tab, has plainly arrived.
	if err != nil && !errors.Is(err, errGone) && !refused(err) {
		return err
	}
	return t.follow(ctx)
}

// afterInput closes the guard. A field that is to be read back is read on the same trip, and that
// reading stands if the input has caused nothing that must be waited for.
func (e *Element) afterInput(ctx context.Context) (state string, err error) {
	finish := e.world.start(ctx, "afterInput")
	if e.reading = nil; e.readsBack {
		var values []*held
		err := e.world.call(ctx, &values, "readBack", []int{e.seen.Handle}, readBackHorizon.Milliseconds(), true)
		t := e.tab
		if err == nil && read(t.browser, func() bool { return t.arriving(limitOf(ctx)) <= 0 && t.busy() <= 0 && !t.traffic.answered }) {
			e.reading = values[0]
		}
	}
	err = finish(&state)
	return state, err
}

func (t *Tab) hasFrames() bool {
	for _, f := range t.browser.frames {
		if f.tab == t && f.parent != nil {
			return true
		}
	}
	return false
}

// set calls a function of the in-page script that changes a control, and waits for what that causes.
func (e *Element) set(ctx context.Context, out any, name string, args ...any) error {
	e.tab.begin(e.world.frame)
	if err := e.world.call(ctx, out, name, args...); err != nil && !errors.Is(err, errGone) {
		return err
	}
	return e.tab.follow(ctx)
}

// Click says how to click. The zero value is one click of the left button.
type Click struct {
	Button    string
	Count     int
	Modifiers []string
}

// Click clicks the element with real input events.
func (e *Element) Click(ctx context.Context, how Click) error {
	return e.tab.diagnose(ctx, e.click(ctx, how))
}

var buttonBits = map[input.MouseButton]int64{input.MouseButtonLeft: 1, input.MouseButtonRight: 2, input.MouseButtonMiddle: 4}

func (e *Element) click(ctx context.Context, how Click) error {
	if err := e.arm(ctx, "expectPointer", e.seen.Handle, e.seen.Hit); err != nil {
		return err
	}
	button := input.MouseButtonLeft
	if how.Button != "" {
		button = input.MouseButton(how.Button)
	}
	at := input.DispatchMouseEventParams{X: e.seen.Point.X, Y: e.seen.Point.Y}
	for _, name := range how.Modifiers {
		at.Modifiers |= modifierBits[modifierName(name)]
	}
	return e.dispatch(ctx, func(s *session) []*reply {
		replies := []*reply{mouse(s, input.DispatchMouseEventTypeMouseMoved, at)}
		at.Button = button
		for at.ClickCount = 1; at.ClickCount <= int64(max(how.Count, 1)); at.ClickCount++ {
			at.Buttons = buttonBits[button]
			replies = append(replies, mouse(s, input.DispatchMouseEventTypeMousePressed, at))
			at.Buttons = 0
			replies = append(replies, mouse(s, input.DispatchMouseEventTypeMouseReleased, at))
		}
		return replies
	})
}

func mouse(s *session, kind input.DispatchMouseEventType, params input.DispatchMouseEventParams) *reply {
	params.Type = kind
	return send(s, input.DispatchMouseEvent, params)
}
