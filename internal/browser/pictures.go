package browser

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"rote.dev/rote/internal/trace"
)

// pictureInterval thins the screencast. Chrome copies every frame while one runs, even those that it
// then drops, so it is stopped after each new picture and started again after this long.
const pictureInterval = 250 * time.Millisecond

const (
	screencastQuality = 50
	screenshotQuality = 70

	maskTries   = 8
	maskTimeout = 5 * time.Second
	// maskRest is how many times as long as a masked picture took the next one waits.
	maskRest = 3
	// A page of more than largePage elements is read only once it has been left alone for largePageRest.
	largePage     = 3000
	largePageRest = 5 * time.Second
)

// ErrNoPicture says that Screenshot has given up on a page. The page itself is still fit for steps.
var ErrNoPicture = errors.New("the page keeps changing where it may show a secret, so there is no picture of it")

// pictures is the state of a tab's screencast.
type pictures struct {
	running bool
	last    []byte
}

func (t *Tab) startPictures() {
	if t.browser.settings.Trace == nil || t.closed {
		return
	}
	t.pictures.running = true
	send(t.session, page.StartScreencast, page.StartScreencastParams{Format: page.StartScreencastFormatJpeg, Quality: new(int64(screencastQuality)), MaxFramesInFlight: 1})
}

func (t *Tab) takePicture(frame *page.EventScreencastFrame) {
	send(t.session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: frame.SessionID})
	// On a page that stands still, a running screencast costs nothing.
	if !t.pictures.running || t.main.url == "about:blank" || bytes.Equal(frame.Data, t.pictures.last) {
		return
	}
	t.pictures = pictures{last: frame.Data}
	send(t.session, page.StopScreencast, cdp.Empty{})
	t.outlineSoon()
	if t.browser.settings.masks() {
		// There is no telling which moment a frame of the screencast shows, so it serves only as news of a change.
		go t.traceMasked()
		return
	}
	t.browser.tracePicture(t.name, frame.Data)
	time.AfterFunc(pictureInterval, func() { t.browser.update(t.startPictures) })
}

func (b *Browser) tracePicture(tab string, jpeg []byte) {
	b.settings.Trace.Picture(tab, jpeg, b.Viewport(), b.settings.masks())
}

// Viewport is the size of each tab.
func (b *Browser) Viewport() trace.Size {
	metrics := b.settings.metrics()
	return trace.Size{Width: int(metrics.Width), Height: int(metrics.Height)}
}

// traceMasked adds a masked picture to the trace, off the step's path.
func (t *Tab) traceMasked() {
	ctx, cancel := context.WithTimeout(context.Background(), maskTimeout)
	defer cancel()
	b, began := t.browser, time.Now()
	picture, err := []byte(nil), errUnsure
	if t.affordable(ctx) {
		picture, err = t.maskedPicture(ctx, screencastQuality)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// One that was begun while a person had control does not mask what they typed.
	if err == nil && began.After(b.air.shutAt) {
		b.tracePicture(t.name, picture)
	} else {
		t.pictures.last = nil
	}
	time.AfterFunc(min(max(pictureInterval, maskRest*time.Since(began)), maskTimeout), func() { b.update(t.startPictures) })
}

// affordable reports whether reading the page would not hold a step up: it is small, or nothing is being done to it.
func (t *Tab) affordable(ctx context.Context) bool {
	w := read(t.browser, func() *world { return t.main.world })
	if w == nil || read(t.browser, func() bool { return t.main.started }) {
		return false
	}
	if read(t.browser, func() time.Duration { return time.Since(t.actedAt) }) > largePageRest {
		return true
	}
	small, err := w.run(ctx, "(most) => document.getElementsByTagName('*').length <= most", largePage)
	return err == nil && string(small.Value) == "true"
}

// Screenshot returns a JPEG of what the tab shows now, with secrets masked, and adds it to the trace.
func (t *Tab) Screenshot(ctx context.Context) ([]byte, error) {
	picture, err := t.screenshot(ctx)
	if err != nil {
		return nil, t.diagnose(ctx, err)
	}
	t.browser.tracePicture(read(t.browser, func() string { return t.name }), picture)
	return picture, nil
}

func (t *Tab) screenshot(ctx context.Context) ([]byte, error) {
	if !t.browser.settings.masks() {
		shot, err := call(ctx, t.session, page.CaptureScreenshot, page.CaptureScreenshotParams{
			Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(screenshotQuality)), OptimizeForSpeed: new(true),
		})
		return shot.Data, err
	}
	for range maskTries {
		if picture, err := t.maskedPicture(ctx, screenshotQuality); !errors.Is(err, errUnsure) && !refused(err) {
			return picture, err
		}
	}
	return nil, ErrNoPicture
}
