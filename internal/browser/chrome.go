// Package browser drives Chrome, and holds the in-page script that finds, checks and describes elements.
package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const startTimeout = time.Minute

// Options say how to start Chrome.
type Options struct {
	// Path is the program. The default is what Find returns.
	Path string
	// NoSandbox turns Chrome's sandbox off, for a pod that is the sandbox. It is always off for root.
	NoSandbox bool

	// window asks for a Chrome with windows, and gets its events in place of any Browser.
	window func(event)
}

// Chrome is one Chrome process. Each Run opens a Browser of its own in it.
type Chrome struct {
	root    *session
	cmd     *exec.Cmd
	dir     string
	version string
	close   func() error
	// launched is when it was asked for, and ready when it first answered.
	launched, ready time.Time
	// staleClipboard says that the clipboard may hold something of an earlier Run.
	staleClipboard atomic.Bool

	mu       sync.Mutex
	browsers map[cdp.BrowserContextID]*Browser
}

var programs = []string{
	"chromium-headless-shell", "chrome-headless-shell", "headless-shell",
	"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	`C:\Program Files\Google\Chrome\Application\chrome.exe`,
}

// Find returns the Chrome that ROTE_CHROME names, or else the first one installed.
func Find() (string, error) {
	if name := os.Getenv("ROTE_CHROME"); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", protocol.Fail(v1alpha1.ReasonBrowserFailed, "ROTE_CHROME names no program: %v. Set it to the path of Chrome or Chromium", err)
		}
		return path, nil
	}
	for _, name := range programs {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", protocol.Fail(v1alpha1.ReasonBrowserFailed,
		"no Chrome was found. Install Chrome or Chromium (on Debian, the package chromium-headless-shell), or set ROTE_CHROME to its path")
}

// Launch starts a headless Chrome, which lives until Close or until this process ends.
func Launch(ctx context.Context, options Options) (*Chrome, error) {
	if options.Path == "" {
		var err error
		if options.Path, err = Find(); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "rote-chrome-")
	if err != nil {
		return nil, protocol.Fail(v1alpha1.ReasonBrowserFailed, "Chrome needs a temporary folder: %v", err)
	}
	output := &tail{}
	c := &Chrome{dir: dir, launched: time.Now(), browsers: map[cdp.BrowserContextID]*Browser{}}
	c.cmd = exec.Command(options.Path, flags(options, dir)...) //nolint:noctx // Chrome outlives the call.
	c.cmd.Env, c.cmd.Stderr, c.cmd.WaitDelay = environment(dir), output, 100*time.Millisecond
	c.close = sync.OnceValue(c.stop)
	handle := c.handle
	if options.window != nil {
		handle = options.window
		windowed(c.cmd)
	}
	if err := c.start(ctx, handle); err != nil {
		_ = c.Close()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, protocol.Fail(v1alpha1.ReasonBrowserFailed, "%s did not start: %v. %s", options.Path, err, output)
	}
	return c, nil
}

func (c *Chrome) start(ctx context.Context, handle func(event)) error {
	transport, err := startPiped(c.cmd)
	if err != nil {
		return err
	}
	c.root = connect(transport, handle)
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	send(c.root, target.SetAutoAttach, autoAttach("page"))
	version, err := call(ctx, c.root, cdpbrowser.GetVersion, cdp.Empty{})
	c.version, c.ready = version.Product, time.Now()
	return err
}

// Version is Chrome's name and version.
func (c *Chrome) Version() string { return c.version }

// Started returns when Chrome was launched, and when it first answered.
func (c *Chrome) Started() (launched, ready time.Time) { return c.launched, c.ready }

// Close ends Chrome and all its processes, and removes its folder.
func (c *Chrome) Close() error { return c.close() }

// stop kills Chrome: its profile is thrown away, so an orderly exit would only take longer.
func (c *Chrome) stop() error {
	if c.root != nil {
		killAll(c.cmd.Process)
		_ = c.cmd.Wait() // It was killed.
		c.root.conn.close()
	}
	err := os.RemoveAll(c.dir)
	if err != nil {
		// A dying child process can still have been writing there.
		err = os.RemoveAll(c.dir)
	}
	return err
}

// handle routes the events of the whole Chrome to the Browser that they concern.
func (c *Chrome) handle(e event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if attached, ok := as(e, target.AttachedToTarget); ok {
		s := e.session.conn.open(attached.SessionID)
		if b := c.browsers[attached.TargetInfo.BrowserContextID]; b != nil {
			b.update(func() { b.attachTab(s, attached.TargetInfo) })
		} else {
			release(e.session, s)
		}
		return
	}
	for _, b := range c.browsers {
		b.update(func() { b.handleDownload(e) })
	}
}

// tail keeps the end of Chrome's output, which says why it did not start.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-1500, 0):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.text) == 0 {
		return "It printed nothing; check that it is Chrome or Chromium"
	}
	return fmt.Sprintf("It printed: %s", strings.TrimSpace(string(t.text)))
}

func closeFiles(files ...*os.File) (err error) {
	for _, file := range files {
		err = errors.Join(err, file.Close())
	}
	return err
}
