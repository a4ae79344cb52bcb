package browser

import (
	"context"
	"os"
	"time"

	"github.com/chromedp/cdproto/page"
)

// pictureInterval thins the screencast. Chrome sends no new picture until the last is acknowledged.
const pictureInterval = 200 * time.Millisecond

type pictures struct{}

func (t *Tab) startPictures() {
	if t.browser.settings.Trace == nil || os.Getenv("XNOPIC") != "" {
		return
	}
	send(t.session, page.StartScreencast, page.StartScreencastParams{
		Format: page.StartScreencastFormatJpeg, Quality: new(int64(60)), MaxWidth: 960, MaxHeight: 960,
		MaxFramesInFlight: 1, SendLastFrame: new(true),
	})
}

func (t *Tab) takePicture(frame *page.EventScreencastFrame) {
	if t.main.url != "about:blank" {
		t.browser.settings.Trace.Picture(t.name, frame.Data)
	}
	time.AfterFunc(pictureInterval, func() {
		send(t.session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: frame.SessionID})
	})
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
