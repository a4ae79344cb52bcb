package browser

import (
	"cmp"
	"context"

	"github.com/chromedp/cdproto/input"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const (
	// dragSlack is past the distance at which Chrome and most libraries take a press for a drag.
	dragSlack = 12
	dragMoves = 4
)

// Hover moves the pointer onto the element.
func (e *Element) Hover(ctx context.Context) error {
	err := e.world.call(ctx, nil, "noteAction")
	if err == nil {
		err = e.dispatch(ctx, func(s *session) []*reply {
			return []*reply{mouse(s, input.DispatchMouseEventTypeMouseMoved, input.DispatchMouseEventParams{X: e.seen.Point.X, Y: e.seen.Point.Y})}
		})
	}
	return e.tab.diagnose(ctx, err)
}

// Drag presses on the element, and lets go on another. It serves pages that follow the pointer
// themselves, and those that use the browser's drag and drop.
func (e *Element) Drag(ctx context.Context, to Query) error {
	return e.tab.diagnose(ctx, e.drag(ctx, to))
}

func (e *Element) drag(ctx context.Context, to Query) error {
	t, from := e.tab, *e.seen.Point
	if err := e.arm(ctx, "expectPointer", e.seen.Handle, e.seen.Hit); err != nil {
		return err
	}
	t.begin(e.world.frame)
	t.browser.update(func() { t.dragged = nil })
	defer send(t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{})
	err := waitAll(ctx,
		send(t.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true}),
		mouse(t.session, input.DispatchMouseEventTypeMouseMoved, input.DispatchMouseEventParams{X: from.X, Y: from.Y}),
		t.held(input.DispatchMouseEventTypeMousePressed, from))
	if err != nil {
		return err
	}
	var state string
	if err := e.world.call(ctx, &state, "inputState"); err != nil {
		return err
	}
	if state != "delivered" {
		return cmp.Or(t.held(input.DispatchMouseEventTypeMouseReleased, from).wait(ctx), ErrNotDelivered)
	}
	var native bool
	for _, step := range []float64{dragSlack / 2, dragSlack} {
		if !native && err == nil {
			err = t.held(input.DispatchMouseEventTypeMouseMoved, Point{from.X + step, from.Y}).wait(ctx)
			err = cmp.Or(err, e.world.call(ctx, &native, "dragBegan"))
		}
	}
	if err == nil && native {
		err = t.browser.await(ctx, until(func() bool { return t.dragged != nil }))
	}
	if err != nil {
		return err
	}
	// A page may show its drop zones only now, and draws what is dragged above them.
	to.Need = NeedDrop
	end, err := t.Wait(ctx, to, nil)
	if err != nil {
		return err
	}
	if err := cmp.Or(t.carry(ctx, e, from, *end.seen.Point, native), e.world.call(ctx, nil, "afterInput")); err != nil {
		return err
	}
	return t.follow(ctx)
}

// carry moves a drag that has begun to its end, and lets go.
func (t *Tab) carry(ctx context.Context, e *Element, from, to Point, native bool) error {
	drag := func(kind input.DispatchDragEventType) *reply {
		data := read(t.browser, func() *input.DragData { return t.dragged })
		return send(t.session, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: to.X, Y: to.Y, Data: data})
	}
	if native {
		for _, kind := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDragOver} {
			if err := cmp.Or(drag(kind).wait(ctx), e.world.call(ctx, nil, "nextFrame")); err != nil {
				return err
			}
		}
		return drag(input.DispatchDragEventTypeDrop).wait(ctx)
	}
	for i := 1; i <= dragMoves+1; i++ {
		part := min(float64(i)/dragMoves, 1)
		at := Point{from.X + (to.X-from.X)*part, from.Y + (to.Y-from.Y)*part}
		if err := t.held(input.DispatchMouseEventTypeMouseMoved, at).wait(ctx); err != nil {
			return err
		}
	}
	return cmp.Or(e.world.call(ctx, nil, "timersDone", readBackHorizon.Milliseconds()), t.held(input.DispatchMouseEventTypeMouseReleased, to).wait(ctx))
}

// held sends a mouse event of a drag with the left button.
func (t *Tab) held(kind input.DispatchMouseEventType, at Point) *reply {
	params := input.DispatchMouseEventParams{X: at.X, Y: at.Y, Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1}
	if kind == input.DispatchMouseEventTypeMouseReleased {
		params.Buttons = 0
	}
	return mouse(t.session, kind, params)
}

// scrolling is how far something is scrolled.
type scrolling struct {
	Scrolls bool    `json:"scrolls"`
	Point   Point   `json:"point"`
	Left    float64 `json:"left"`
	Top     float64 `json:"top"`
	View    float64 `json:"view"`
	Below   float64 `json:"below"`
}

// Scroll turns the wheel over an element, or over the page if that is nil: to an offset, until a
// target shows, or else to the end. An element with nothing to scroll has been brought into view, which is all.
func (t *Tab) Scroll(ctx context.Context, e *Element, offset *Point, to Query) (err error) {
	defer func() { err = t.diagnose(ctx, err) }()
	if e == nil {
		e = &Element{tab: t}
		if e.world, err = t.main.enter(ctx); err != nil {
			return err
		}
	}
	if to.Target == nil {
		return e.wheel(ctx, func(at scrolling) Point {
			if offset != nil {
				return Point{offset.X - at.Left, offset.Y - at.Top}
			}
			return Point{Y: at.Below}
		})
	}
	shown, err := e.retry(ctx, func() (bool, error) {
		if shown, err := t.Shows(ctx, to.Target); shown || err != nil {
			return shown, err
		}
		return false, e.wheel(ctx, func(at scrolling) Point { return Point{Y: min(at.Below, at.View*0.9)} })
	})
	if err == nil && !shown {
		err = protocol.Fail(v1alpha1.ReasonTargetNotFound, "scrolling for %s did not show %s", limitOf(ctx).timeout, to)
	}
	if err == nil {
		to.Need = NeedHover
		_, err = t.Wait(ctx, to, nil)
	}
	return err
}

func (e *Element) wheel(ctx context.Context, by func(scrolling) Point) error {
	var at scrolling
	if err := e.world.call(ctx, &at, "scrollState", e.seen.Handle); err != nil || !at.Scrolls {
		return err
	}
	delta := by(at)
	if e.seen.Point != nil {
		at.Point = *e.seen.Point
	}
	if delta == (Point{}) {
		return nil
	}
	e.tab.begin(e.world.frame)
	// The wheel is routed by what was last drawn, and the page hears of the scroll a frame after it.
	if err := cmp.Or(e.world.call(ctx, nil, "noteAction"), e.world.call(ctx, nil, "nextFrame")); err != nil {
		return err
	}
	// Chrome wants both distances, and a zero would be left out.
	turn := input.DispatchMouseEventParams{X: at.Point.X, Y: at.Point.Y, DeltaX: cmp.Or(delta.X, 1e-9), DeltaY: cmp.Or(delta.Y, 1e-9)}
	if err := mouse(e.tab.session, input.DispatchMouseEventTypeMouseWheel, turn).wait(ctx); err != nil {
		return err
	}
	if err := e.world.call(ctx, nil, "afterWheel", e.seen.Handle, at); err != nil {
		return err
	}
	return e.tab.drain(ctx, forever)
}
