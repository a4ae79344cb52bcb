package browser

import (
	"bytes"
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
)

// pictureInterval thins the screencast. Chrome copies every frame while one runs, even those that it
// then drops, so it is stopped after each new picture and started again after this long.
const pictureInterval = 250 * time.Millisecond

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
	send(t.session, page.StartScreencast, page.StartScreencastParams{Format: page.StartScreencastFormatJpeg, Quality: new(int64(50)), MaxFramesInFlight: 1})
}

func (t *Tab) takePicture(frame *page.EventScreencastFrame) {
	send(t.session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: frame.SessionID})
	// On a page that stands still, a running screencast costs nothing.
	if !t.pictures.running || t.main.url == "about:blank" || bytes.Equal(frame.Data, t.pictures.last) {
		return
	}
	t.pictures = pictures{last: frame.Data}
	t.browser.settings.Trace.Picture(t.name, frame.Data)
	send(t.session, page.StopScreencast, cdp.Empty{})
	time.AfterFunc(pictureInterval, func() { t.browser.update(t.startPictures) })
}

// Screenshot returns a JPEG of what the tab shows now, and adds it to the trace.
func (t *Tab) Screenshot(ctx context.Context) ([]byte, error) {
	shot, err := call(ctx, t.session, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(70)), OptimizeForSpeed: new(true),
	})
	if err != nil {
		return nil, t.diagnose(ctx, err)
	}
	t.browser.settings.Trace.Picture(read(t.browser, func() string { return t.name }), shot.Data)
	return shot.Data, nil
}
