package browser

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

const tidyTimeout = 5 * time.Second

// Exited is closed when Chrome has gone.
func (c *Chrome) Exited() <-chan struct{} { return c.root.conn.done }

// Tidy readies Chrome for a Run that must find nothing of those before. It returns once Chrome
// has shown that every Browser is gone. After an error, Chrome is not to be used again.
func (c *Chrome) Tidy(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, tidyTimeout)
	defer cancel()
	for {
		left, err := call(ctx, c.root, target.GetBrowserContexts, cdp.Empty{})
		if err != nil {
			return err
		}
		if len(left.BrowserContextIDs) == 0 {
			c.staleClipboard.Store(true)
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.New("an earlier Run's pages do not close")
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// emptyClipboard copies nothing over all that the clipboard holds.
const emptyClipboard = `document.addEventListener('copy', (e) => { e.clipboardData.setData('text/plain', ''); e.preventDefault(); }, { once: true });
document.execCommand('copy')`

// forgetClipboard clears the one store that Browsers share. Only a page can, so the first blank tab after Tidy does.
func (t *Tab) forgetClipboard(ctx context.Context) error {
	stale := &t.browser.chrome.staleClipboard
	if !stale.Load() {
		return nil
	}
	copied, err := call(ctx, t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: emptyClipboard, UserGesture: new(true)})
	if err == nil && string(copied.Result.Value) != "true" {
		err = errors.New("the clipboard of an earlier Run could not be cleared")
	}
	stale.Store(err != nil)
	return err
}
