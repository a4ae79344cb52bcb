package browser

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"rote.dev/rote/internal/live"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/trace"
)

const (
	// guardPatience bounds the wait for a frame to open or close its guard. A stuck one gets the call when it wakes.
	guardPatience = time.Second
	// Text shorter than minTyped is not redacted: it would take every "a" and "12" out of the output.
	minTyped = 3
)

// hands is a person's hold on a Browser. Only notice and knownTabs are used by more than one goroutine at a time.
type hands struct {
	notice    func(string)
	knownTabs int

	opened map[*world]bool
	// addresses are the tabs' when the hold began.
	addresses map[*Tab]string
	// pressed is the mouse button that is down, in pressedIn.
	pressed   input.MouseButton
	pressedIn *Tab
	// typed holds each stretch of typing. The last is under way.
	typed []string
}

// Open lets a person's input through. Until Shut, what pages show and say stays out of the trace,
// and what would fail a step, such as a blocked navigation, is only told to notice.
func (s Screen) Open(notice func(string)) {
	b := s.browser
	b.settings.Trace.Hush(true)
	b.update(func() {
		b.air.hands = &hands{notice: notice, knownTabs: len(b.tabs), opened: map[*world]bool{}, addresses: map[*Tab]string{}, typed: []string{""}}
		for _, t := range b.tabs {
			b.air.hands.addresses[t] = t.main.url
		}
	})
}

// Shut gives the Browser back to the steps. What the person typed is a secret from now on.
func (s Screen) Shut() {
	b := s.browser
	h := read(b, func() *hands { return b.air.hands })
	ctx, cancel := context.WithTimeout(context.Background(), guardPatience)
	defer cancel()
	if h.pressedIn != nil {
		// Let go outside the page, so that the lease's end is no click.
		_ = mouse(h.pressedIn.session, input.DispatchMouseEventTypeMouseReleased, input.DispatchMouseEventParams{X: -1, Y: -1, Button: h.pressed}).wait(ctx)
	}
	var worlds []*world
	for w := range h.opened {
		worlds = append(worlds, w)
	}
	for _, text := range append(h.typed, setGuards(worlds, "closeGuard")...) {
		if text = strings.TrimSpace(text); utf8.RuneCountInString(text) >= minTyped {
			b.settings.Redactor.Add(secret.Value{Name: "typed", Text: text})
		}
	}
	b.update(func() {
		b.air.hands, b.air.shutAt = nil, time.Now()
		b.settings.Trace.Hush(false)
		for _, t := range b.tabs {
			t.settled, t.chooser = false, nil
			t.traceAfresh(h.addresses[t])
		}
	})
}

// traceAfresh records the page that a person has left, which the trace has not seen. The state is locked.
func (t *Tab) traceAfresh(was string) {
	if t.closed {
		return
	}
	if t.main.url != was {
		t.browser.settings.Trace.Add(trace.KindNavigation, t.name, trace.Navigation{URL: t.browser.clip(t.main.url, 2000), Status: t.main.status})
	}
	if t.pictures.last, t.outlines.last = nil, ""; t.pictures.running {
		send(t.session, page.StopScreencast, cdp.Empty{})
		t.startPictures()
	}
}

// setGuards ignores errors: a document that has gone needs no guard, and one that stays closed takes no input.
func setGuards(worlds []*world, function string) (typed []string) {
	ctx, cancel := context.WithTimeout(context.Background(), guardPatience)
	defer cancel()
	held := make([][]string, len(worlds))
	_ = together(len(worlds), func(i int) error { return worlds[i].call(ctx, &held[i], function) })
	return slices.Concat(held...)
}

// Input sends one event to the tab that is shown. Calls come one at a time, between Open and Shut.
func (s Screen) Input(ctx context.Context, in live.Input) error {
	b := s.browser
	var closed []*world
	b.mu.Lock()
	h, t := b.air.hands, b.shownTab()
	for _, f := range b.frames {
		if f.tab == t && f.world != nil && !h.opened[f.world] {
			h.opened[f.world], closed = true, append(closed, f.world)
		}
	}
	b.mu.Unlock()
	if t == nil {
		return errors.New("no tab is open")
	}
	setGuards(closed, "openGuard")
	if in.Acts() {
		t.begin(t.main)
	}
	var sent *reply
	switch in.Kind {
	case live.Text:
		h.typed[len(h.typed)-1] += in.Text
		sent = send(t.session, input.InsertText, input.InsertTextParams{Text: in.Text})
	case live.KeyDown, live.KeyUp:
		event, err := h.key(in)
		if err != nil || event == nil {
			return err
		}
		sent = send(t.session, input.DispatchKeyEvent, *event)
	default:
		sent = h.point(t, in)
	}
	// Input that replaces its page, or closes its tab, has arrived.
	if err := sent.wait(ctx); err != nil && !errors.Is(err, errGone) && !refused(err) {
		return errors.New("the page has not taken the input")
	}
	return nil
}

func (h *hands) point(t *Tab, in live.Input) *reply {
	size := t.browser.settings.metrics()
	at := input.DispatchMouseEventParams{X: in.X * float64(size.Width), Y: in.Y * float64(size.Height), Modifiers: in.Modifiers}
	kind, button := input.DispatchMouseEventTypeMouseMoved, input.MouseButtonLeft
	if in.Right {
		button = input.MouseButtonRight
	}
	switch in.Kind {
	case live.MouseDown:
		h.breakOff()
		kind, at.Button, at.ClickCount, h.pressed, h.pressedIn = input.DispatchMouseEventTypeMousePressed, button, max(in.Clicks, 1), button, t
	case live.MouseUp:
		kind, at.Button, at.ClickCount, h.pressed, h.pressedIn = input.DispatchMouseEventTypeMouseReleased, button, max(in.Clicks, 1), "", nil
	case live.Wheel:
		kind, at.DeltaX, at.DeltaY = input.DispatchMouseEventTypeMouseWheel, in.DeltaX, in.DeltaY
	default:
		at.Button = h.pressed
	}
	at.Buttons = buttonBits[h.pressed]
	return mouse(t.session, kind, at)
}

var errClipboard = errors.New("the Run's browser has no clipboard; paste from your own")

// key returns the event for a key, or nil for one that Chrome has no name for.
func (h *hands) key(in live.Input) (*input.DispatchKeyEventParams, error) {
	key, known := namedKeys()[in.Key]
	if r, size := utf8.DecodeRuneInString(in.Key); size > 0 && size == len(in.Key) {
		key, known = keyOf(r), true
	}
	chorded, name := in.Modifiers&^shiftBit != 0, strings.ToLower(in.Key)
	switch {
	case !known:
		return nil, nil
	case in.Kind == live.KeyUp:
		return new(keyEvent(input.DispatchKeyEventTypeKeyUp, key, in.Modifiers)), nil
	// Runs that share a Chrome share its clipboard, and a secret that is copied is no longer masked.
	case chorded && slices.Contains([]string{"c", "x", "v"}, name), in.Modifiers != 0 && (name == "insert" || name == "delete" && !chorded),
		slices.Contains([]string{"copy", "cut", "paste"}, name):
		return nil, errClipboard
	}
	event := keyEvent(input.DispatchKeyEventTypeRawKeyDown, key, in.Modifiers)
	if key.Print && !chorded {
		event.Type, event.Text = input.DispatchKeyEventTypeKeyDown, key.Text
	} else if chorded && editCommands[name] != "" {
		// The person's keyboard may be a Mac's while Chrome's is not, or the other way round.
		event.Commands = []string{editCommands[name]}
	}
	switch last := &h.typed[len(h.typed)-1]; {
	case event.Text == in.Key:
		*last += in.Key
	case in.Key == "Backspace" && !chorded:
		_, size := utf8.DecodeLastRuneInString(*last)
		*last = (*last)[:len(*last)-size]
	case modifierBits[in.Key] == 0 && in.Key != "CapsLock":
		h.breakOff()
	}
	return &event, nil
}

// breakOff ends a stretch of typing, since the caret may have moved.
func (h *hands) breakOff() {
	if h.typed[len(h.typed)-1] != "" {
		h.typed = append(h.typed, "")
	}
}
