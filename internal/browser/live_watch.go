package browser

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"rote.dev/rote/internal/live"
)

const (
	liveQuality = 70
	// liveInterval is the least time between two pictures, and liveTick how often the tab to show is looked up.
	liveInterval = 66 * time.Millisecond
	liveTick     = 200 * time.Millisecond
	// A page without pictures is asked each probeInterval whether it is there, and is stale after staleAfter without a word.
	probeInterval = time.Second
	staleAfter    = 3 * time.Second
)

// onAir is what a Browser keeps for the live view.
type onAir struct {
	// tab is the name of the tab of the step under way.
	tab string
	// casts gets the frames of the screencast of each watcher's session.
	casts map[*session]chan *page.EventScreencastFrame
	hands *hands
	// shutAt is when a person last gave the Browser back.
	shutAt time.Time
}

// Screen is a Browser as the live view sees it. Unlike the Browser, it is safe for concurrent use.
type Screen struct{ browser *Browser }

// Screen returns the Browser's Screen.
func (b *Browser) Screen() Screen { return Screen{b} }

// Show names the tab that the live view follows.
func (b *Browser) Show(tab string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.air.tab = tab
}

// shownTab is a tab that the person in control has opened, or that of the step, or else the one that was last acted in.
func (b *Browser) shownTab() *Tab {
	open := b.openTabs()
	if len(open) == 0 {
		return nil
	}
	for _, t := range slices.Backward(open) {
		if h := b.air.hands; t.name == b.air.tab && t.name != "" || h != nil && slices.Contains(b.tabs[h.knownTabs:], t) {
			return t
		}
	}
	return slices.MaxFunc(open, func(x, y *Tab) int { return x.actedAt.Compare(y.actedAt) })
}

// Shown names the tab that is watched. One that no step has named has no name.
func (s Screen) Shown() string {
	return read(s.browser, func() string {
		if t := s.browser.shownTab(); t != nil {
			return t.name
		}
		return ""
	})
}

// Context is Chrome's id of the Browser.
func (s Screen) Context() string { return string(s.browser.id) }

// Watch shows the tab that is acted in, with secrets masked, until ctx ends.
func (s Screen) Watch(ctx context.Context, show func(live.Sight)) {
	for ctx.Err() == nil {
		err := errors.New("no tab is open")
		if t := read(s.browser, s.browser.shownTab); t != nil {
			err = t.broadcast(ctx, show)
		}
		if err != nil && ctx.Err() == nil {
			show(live.Sight{Tab: s.Shown(), Trouble: s.browser.clip(err.Error(), 200)})
			rest(ctx, liveTick)
		}
	}
}

func rest(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// attachWatcher takes a second session of a tab. Its screencast is the live view's own, so the trace's is left as it is.
func (b *Browser) attachWatcher(s *session, info *target.Info) bool {
	if !slices.ContainsFunc(b.tabs, func(t *Tab) bool { return t.id == info.TargetID }) {
		return false
	}
	frames := make(chan *page.EventScreencastFrame, 1)
	if b.air.casts == nil {
		b.air.casts = map[*session]chan *page.EventScreencastFrame{}
	}
	b.air.casts[s] = frames
	s.ended = func() { b.update(func() { delete(b.air.casts, s) }) }
	s.handle = func(e event) {
		on(e, page.ScreencastFrame, func(frame *page.EventScreencastFrame) {
			select {
			case older := <-frames:
				send(s, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: older.SessionID})
			default:
			}
			frames <- frame
		})
	}
	return true
}

// cast is the live view of one tab.
type cast struct {
	tab     *Tab
	session *session
	frames  chan *page.EventScreencastFrame
	show    func(live.Sight)
	// last is the screencast's last frame, and owed says that the watchers may not have the page as it is.
	last []byte
	owed bool
	// heard is when the watchers were last known to be up to date.
	heard time.Time
}

// broadcast shows the tab until another is to be shown.
func (t *Tab) broadcast(ctx context.Context, show func(live.Sight)) error {
	b, root := t.browser, t.browser.chrome.root
	// A session that was asked for must be heard of, in order to be ended.
	attaching, cancel := context.WithTimeout(context.WithoutCancel(ctx), staleAfter)
	defer cancel()
	attached, err := call(attaching, root, target.AttachToTarget, target.AttachToTargetParams{TargetID: t.id, Flatten: new(true)})
	if err != nil {
		return err
	}
	defer send(root, target.DetachFromTarget, target.DetachFromTargetParams(attached))
	c := &cast{tab: t, show: show, owed: true, heard: time.Now()}
	b.update(func() {
		for s, frames := range b.air.casts {
			if s.id == attached.SessionID {
				c.session, c.frames = s, frames
			}
		}
	})
	if c.session == nil {
		return errClosed
	}
	send(c.session, page.StartScreencast, page.StartScreencastParams{
		Format: page.StartScreencastFormatJpeg, Quality: new(int64(liveQuality)), MaxFramesInFlight: 1, SendLastFrame: new(true),
	})
	for ctx.Err() == nil && read(b, b.shownTab) == t {
		select {
		case <-ctx.Done():
		case frame := <-c.frames:
			c.take(ctx, frame.Data)
			send(c.session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: frame.SessionID})
		case <-time.After(liveTick):
			if c.owed {
				c.photograph(ctx)
			} else if time.Since(c.heard) > probeInterval {
				c.probe(ctx)
			}
		}
	}
	return nil
}

func (c *cast) take(ctx context.Context, frame []byte) {
	if bytes.Equal(frame, c.last) && !c.owed {
		return
	}
	// A secret is known before it reaches a page, so this comes after the frame was made.
	if c.last = frame; c.tab.browser.settings.masks() {
		// As for the trace, a frame is only news of a change.
		c.owed = true
		c.photograph(ctx)
		return
	}
	c.report(frame, nil)
	// An older Chrome drops the frames that come before the acknowledgement, of which one may be the last.
	c.owed = true
	rest(ctx, liveInterval)
}

func (c *cast) photograph(ctx context.Context) {
	t, began := c.tab, time.Now()
	bounded, cancel := context.WithTimeoutCause(ctx, staleAfter, errTimeout)
	defer cancel()
	var picture []byte
	var err error
	if !t.browser.settings.masks() {
		var shot page.CaptureScreenshotResult
		shot, err = call(bounded, t.session, page.CaptureScreenshot, page.CaptureScreenshotParams{Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(liveQuality))})
		picture = shot.Data
	}
	if t.browser.settings.masks() {
		picture, err = t.maskedPicture(bounded, liveQuality)
	}
	c.owed = err != nil
	c.report(picture, err)
	// Masking takes the page's time, which belongs to the steps unless they are paused.
	pause := liveInterval
	if read(t.browser, func() bool { return t.browser.air.hands == nil }) && t.browser.settings.masks() {
		pause = min(max(pause, maskRest*time.Since(began)), probeInterval)
	}
	rest(ctx, pause)
}

// probe tells a page that stands still from one that is stuck.
func (c *cast) probe(ctx context.Context) {
	ctx, cancel := context.WithTimeoutCause(ctx, staleAfter, errTimeout)
	defer cancel()
	_, err := call(ctx, c.tab.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"})
	c.report(nil, err)
}

func (c *cast) report(picture []byte, err error) {
	b := c.tab.browser
	sight := live.Sight{Tab: read(b, func() string { return c.tab.name })}
	switch {
	case err == nil:
		sight.Picture, c.heard = picture, time.Now()
	case time.Since(c.heard) < staleAfter:
		return
	case errors.Is(err, errUnsure):
		sight.Trouble = "pictures are withheld, since the page keeps changing where it may show a secret"
	case errors.Is(err, errTimeout):
		sight.Trouble = "the page does not respond; it may be loading, or a script on it may be stuck"
	default:
		sight.Trouble = b.clip(err.Error(), 200)
	}
	c.show(sight)
}
